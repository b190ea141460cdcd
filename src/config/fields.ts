import { isIP } from 'node:net';
import { z } from 'zod';

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIP(host) === 4 && host.startsWith('127.'));
}

/** Whether no one on the network can read or change what is sent to this URL. */
export function isSecureUrl({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}

/** An address to which paths are added. */
export const BaseUrl = z
  .url({ protocol: /^https?$/, error: 'must be a URL that starts with https:// or http://', abort: true })
  .refine((url) => !/[?#]|^[^/]*\/\/[^/]*@/.test(url), 'may hold no user name, query or fragment');

/** The environment in which the file's `…Env` fields are looked up. */
export interface Variables {
  get(name: string): string | undefined;
  /** If given, a variable that is not set is reported here and is no mistake. */
  readonly onUnset?: (name: string) => void;
}

export const NOT_A_VARIABLE = 'must be the name of an environment variable, and not its value';

/** An optional list that narrows something. An empty one could be read as all or as none. */
export function optionalList<Item extends z.ZodType>(
  item: Item,
  most = Infinity,
): z.ZodOptional<z.ZodArray<Item>> {
  return z
    .array(item)
    .min(1, 'must not be empty; leave it out instead')
    .max(most, `may hold at most ${most} items`)
    .optional();
}

/** A field that names an environment variable. The value must fit `value`, and is never shown. */
export function variableName(variables: Variables, value: z.ZodType = z.string()): z.ZodType<string> {
  return z
    .string()
    .regex(/^[A-Za-z_]\w*$/, { error: NOT_A_VARIABLE, abort: true })
    .superRefine((name, context) => {
      const given = variables.get(name);
      if (given === undefined && variables.onUnset) return variables.onUnset(name);
      const cause = given === undefined ? 'is not set' : value.safeParse(given).error?.issues[0]?.message;
      if (cause) context.addIssue({ code: 'custom', message: `names ${name}, which ${cause}` });
    });
}
