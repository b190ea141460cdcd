import fc from 'fast-check';
import { secretsIn } from '../../src/cli/capture/secrets.js';
import { Masker } from '../../src/client/masking/masker.js';

const PEM = '-----BEGIN KEY-----\nMIIEvQIBADANBg\nkqhkiG9w0BAQEF\n-----END KEY-----\n';
const VARIABLES = {
  STRIPE_KEY: 'sk_live_51Habc',
  db_password: "p@ss w/ö'rd",
  DEPLOY_PRIVATE: PEM,
  DATABASE_URL: 'postgres://app:hun%40ter2@db/shop',
  CACHE: 'https://cache/x?region=europe&access_token=t0k3nv4lue',
  ONE_SECRET: 'abcdefgh',
  OTHER_SECRET: 'efghijkl',
  GIT_AUTHOR_NAME: 'Alice',
  SSH_AUTH_SOCK: '/run/agent',
  TOKEN_FILE: '/run/token',
  USE_AUTH: 'true',
  PWD: '/srv/shop',
};

function mask(...pieces: string[]) {
  const masker = new Masker(secretsIn(VARIABLES));
  return pieces.map((piece) => masker.write(piece)).join('') + masker.end();
}

const CASES = [
  ['key=sk_live_51Habc!', 'key=***!'],
  [`${PEM}done`, '***\ndone'],
  ['  kqhkiG9w0BAQEF\r\n', '  ***\r\n'],
  [JSON.stringify({ key: PEM }), '{"key":"***\\n"}'],
  [`https://h/?p=${encodeURIComponent(VARIABLES.db_password)}&x`, 'https://h/?p=***&x'],
  [`${new URLSearchParams({ p: VARIABLES.db_password })}`, 'p=***'],
  [VARIABLES.DATABASE_URL, 'postgres://app:***@db/shop'],
  ['password hun@ter2 refused', 'password *** refused'],
  ['europe t0k3nv4lue', 'europe ***'],
  ['abcdefghijkl.', '***.'],
  [`echo ${btoa('sk_live_51Habc')}`, 'echo ***'],
  ['clone https://bot:unheard-of@git/x', 'clone https://bot:***@git/x'],
  [`slk_${'a'.repeat(43)} slc_${'b-'.repeat(18)}.`, '*** ***.'],
  [`{"earlierTokens":["sls_${'0f'.repeat(32)}"]}`, '{"earlierTokens":["***"]}'],
  ['Bearer eyJhbGciOiJSUzI1.eyJzdWIiOiJhIn0.c2ln\n', 'Bearer ***\n'],
  ['a sk_\x1b[01;31m\x1b[Klive\x1b[m\x1b[K_51Habc\x1b[0m b', 'a ***\x1b[0m b'],
  ['\x1b[32meyJhbGciOiJSUzI1.eyJzdWIiOiJhIn0.c2ln\x1b[0m\n', '\x1b[32m***\x1b[0m\n'],
  ['https\x1b[2m:\x1b[0m//bot:unheard-of@git/x', 'https\x1b[2m:\x1b[0m//bot:***@git/x'],
  ['\x1b]8;;https://h/?k=sk_live_51Habc\x07link', '\x1b]8;;https://h/?k=***\x07link'],
  ['\x1b[31msk_live\x1b[0m \x1b[3', '\x1b[31msk_live\x1b[0m \x1b[3'],
  [
    'Alice /run/agent /run/token true /srv/shop sk_live',
    'Alice /run/agent /run/token true /srv/shop sk_live',
  ],
];

test.each(CASES)('%j becomes %j, wherever it is split', (text, expected) => {
  for (let at = 0; at <= text.length; at++) expect(mask(text.slice(0, at), text.slice(at))).toBe(expected);
  expect(mask(...text)).toBe(expected);
});

test('any mix gives the same in pieces as at once', () => {
  const mixes = fc.array(fc.constantFrom(...CASES.map(([text]) => text), ' ', '\n'), { maxLength: 6 });
  fc.assert(
    fc.property(mixes, fc.integer({ min: 1, max: 40 }), (texts, size) => {
      const text = texts.join(' ');
      expect(mask(...(text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? []))).toBe(mask(text));
    }),
    { seed: 1 },
  );
});

test('masks a secret inside the base64 of a longer text', () => {
  for (const user of ['a', 'ab', 'abc'])
    expect(atob(mask(btoa(`${user}:sk_live_51Habc`)).split('***')[0])).toMatch(/^\w+:(sk?)?$/);
});

test('holds back only what could start a secret', () => {
  const masker = new Masker(['sk_live_51Habc']);
  expect(masker.write('one\nwaiting...')).toBe('one\nwaiting...');
  expect(masker.write(' sk_li')).toBe(' ');
  expect(masker.write('nk\n')).toBe('sk_link\n');
});
