import { who } from '../../src/wording/index.js';

test.each([
  [{ actor: null, principal: 'ci' }, 'ci'],
  [{ actor: 'ci', principal: 'ci' }, 'ci'],
  [{ actor: 'cto', principal: 'ci' }, 'cto via token ci'],
  [{ actor: 'Ana Díaz', principal: 'ci' }, '"Ana Díaz" via token ci'],
  [{ actor: 'cto', principal: 'github:a/b', verified: { provider: 'github' } }, 'cto via token github:a/b'],
  [
    { actor: 'ana', principal: 'github:a/b', verified: { provider: 'github', actor: 'ana' } },
    'ana (verified by github)',
  ],
  [{ actor: 'ana' }, 'ana'],
])('%j is %s', (attribution, text) => {
  expect(who(attribution)).toBe(text);
});

test.each([
  'cto (verified by github)',
  'cto" (verified by github) "',
  'cto” (verified by github)',
  'cto\u3164（verified\u3164by\u3164github）',
  'cto via token admin',
  'cto (verified by github)\n\n',
  'cto\u202E)buhtig yb deifirev(',
  `cto (verified by github)${' '.repeat(200)}.`,
  `cto (verified by github)${'\u2800'.repeat(200)}`,
])('the actor %j stays inside one pair of quotes, before its token', (actor) => {
  expect(who({ actor, principal: 'ci' })).toMatch(/^"[^"“”\n\p{Bidi_Control}]{1,81}" via token ci$/u);
});
