import { unescape } from 'node:querystring';
import { URL_PASSWORD } from '../../client/masking/masker.js';

/** Words that mark a variable as secret wherever they stand in its name, and short ones that must stand alone. */
const SECRET_NAME =
  /TOKEN|SECRET|PASS(WOR?D|WD|PHRASE)|CREDENTIAL|KEYS?(?![A-Z])|AUTHORI[SZ]ATION|WEBHOOK|COOKIE|CONNECTION_?STRING|(?<![A-Z])(PASS|PW|AUTH|CREDS|DSN|JWT|PAT|SALT|HOOK|PRIVATE|BEARER)(?![A-Z])|_PWD$/i;
/** These say where a secret is. */
const LOCATION_NAME = /_(FILE|PATH|DIR|SOCK)$/i;
const LOCATION = /^[~.]?\/[\w./-]*$/;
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
