import { ShiplockError } from './errors.js';

/** The client sets these itself. */
const RESERVED = /^(authorization|idempotency-key|content-(type|length)|transfer-encoding|connection)$/;

/** The caller's own headers, with names in lower case. No error repeats a value or a bad name, which may be a secret. */
export function checkedHeaders(headers: Readonly<Record<string, string>> = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([given, value]) => {
      const name = given.toLowerCase();
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) refuse('The name of an extra header is empty or not valid.');
      if (RESERVED.test(name)) refuse(`The header ${given} is Shiplock's own, and cannot be replaced.`);
      if (typeof value !== 'string' || !/^[ -~]+$/.test(value.trim()))
        refuse(`The header ${given} is empty, or is not one line of ASCII text.`);
      return [name, value.trim()];
    }),
  );
}

function refuse(message: string): never {
  throw new ShiplockError('invalid_request', message);
}
