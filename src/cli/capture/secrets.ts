import { unescape } from 'node:querystring';

/** Words that mark a variable as secret wherever they stand in its name, and short ones that must stand alone. */
const SECRET_NAME =
  /TOKEN|SECRET|PASS(WOR?D|WD|PHRASE)|CREDENTIAL|KEYS?(?![A-Z])|AUTHORI[SZ]ATION|WEBHOOK|COOKIE|CONNECTION_?STRING|(?<![A-Z])(PASS|PW|AUTH|CREDS|DSN|JWT|PAT|SALT|HOOK|PRIVATE|BEARER)(?![A-Z])|_PWD$/i;
/** These say where a secret is. */
const LOCATION_NAME = /_(FILE|PATH|DIR|SOCK)$/i;
const LOCATION = /^[~.]?\/[\w./-]*$/;
/** Masking these would garble the log, and hide nothing. */
const SHORTEST_SECRET = 4;
const SWITCH = /^(true|false|none|null)$/i;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/g;
const QUERY_PARAMETER = /[?&; ]([\w.-]+)=([^\s&;#]+)/g;

/** The values to mask: those of variables with secret-looking names, and the secrets inside any variable's URL. */
export function secretsIn(variables: NodeJS.ProcessEnv): string[] {
  return Object.entries(variables).flatMap(([name, value = '']) => {
    const isSecret = SECRET_NAME.test(name) && !(LOCATION_NAME.test(name) && LOCATION.test(value));
    const inside = [
      ...Array.from(value.matchAll(URL_PASSWORD), ([, password = '']) => password),
      ...Array.from(value.matchAll(QUERY_PARAMETER), ([, key = '', text = '']) =>
        SECRET_NAME.test(key) ? text : '',
      ),
    ];
    return [...(isSecret ? [value] : []), ...inside, ...inside.map((text) => unescape(text))];
  });
}

/** Each way in which a command is likely to print a secret. */
export function spellingsOf(secret: string): string[] {
  const value = secret.trim().toWellFormed();
  if (!isWorthMasking(value)) return [];
  const inUrl = encodeURIComponent(value);
  const spellings = [
    value,
    // A tool may indent the lines of a key, or print only some.
    ...value.split(/[\r\n]+|\\n/).map((line) => line.trim()),
    inUrl,
    inUrl.replace(/%../g, (escape) => escape.toLowerCase()),
    new URLSearchParams({ '': value }).toString().slice(1),
    JSON.stringify(value).slice(1, -1),
    // As `set -x` quotes it.
    value.replaceAll("'", String.raw`'\''`),
    ...inBase64(value),
  ];
  return spellings.filter(isWorthMasking);
}

function isWorthMasking(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !SWITCH.test(value);
}

/** Base64 works on three bytes at a time, so the text depends on what comes before, as in `user:password`. */
function inBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  const inside = [0, 1, 2].map((skipped) =>
    bytes.toString('base64', skipped, bytes.length - ((bytes.length - skipped) % 3)),
  );
  return [bytes.toString('base64'), ...inside].filter((text) => text.length >= 2 * SHORTEST_SECRET);
}
