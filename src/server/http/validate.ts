import { z } from 'zod';
import { invalid, Refusal } from './refusal.js';

export const NoFields = z.strictObject({});

const utf8 = new TextDecoder();

/** Every body is JSON whatever its label says, so `curl -d` works. It is parsed only after the guard has let it in. */
export function readBody({ body }: { body: unknown }): unknown {
  if (!Buffer.isBuffer(body)) return body === undefined ? {} : body;
  try {
    return body.length === 0 ? {} : JSON.parse(utf8.decode(body));
  } catch (error) {
    throw new Refusal('invalid_request', `The body is not valid JSON: ${(error as Error).message}.`);
  }
}

/** The parsed value, or a 400 that names the first field at fault. `whole` names the value itself. */
export function validate<Value>(schema: z.ZodType<Value>, value: unknown, whole: string): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;

  const { issues } = parsed.error;
  // A misspelt field is also a missing one, and the spelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]!;
  if (issue.code === 'unrecognized_keys') {
    throw invalid(
      [...issue.path, issue.keys[0]?.slice(0, 100)].join('.'),
      `is not a known field of this ${whole}`,
    );
  }
  const given = issue.path.reduce<unknown>(
    (outer, key) => (outer as Record<PropertyKey, unknown> | undefined)?.[key],
    value,
  );
  throw invalid(
    issue.path.join('.') || whole,
    given === undefined && issue.code !== 'custom' ? 'is required' : issue.message,
  );
}
