import { z } from 'zod';
import { LIMITS } from './limits.js';

const canonical = z.string().trim().toLowerCase().min(1, 'must not be empty');
const tooLong = (length: number): string => `must be at most ${length} characters`;
const shortName = canonical.max(LIMITS.nameLength, tooLong(LIMITS.nameLength));

/** A project, freeze or token name, trimmed and lower-cased. */
export const Name = shortName.regex(
  /^[a-z0-9_@][a-z0-9._/@:+-]*$/,
  'may hold only letters, digits and . _ - / @ : +, and must start with a letter, a digit, _ or @',
);

/** A name in which `*` stands for any run of characters. */
export const Pattern = shortName.regex(
  /^[a-z0-9._/@:+*-]+$/,
  'may hold only letters, digits and . _ - / @ : +, with * for any text',
);

// macOS writes an accent as a character of its own, and Linux does not. Both must name one environment.
const branchName = canonical
  .normalize()
  .max(LIMITS.environmentLength, tooLong(LIMITS.environmentLength))
  .refine((name) => name.isWellFormed(), 'holds half a surrogate pair');

/** What git refuses in a branch's name, as the inside of a character class. */
const NOT_IN_BRANCH = String.raw`\x00-\x20\x7f~^?\[\\`;

/** Any name that git allows for a branch, trimmed and lower-cased. It may also hold `:`. */
export const EnvironmentName = branchName.regex(
  new RegExp(`^[^${NOT_IN_BRANCH}*./-][^${NOT_IN_BRANCH}*]*$`),
  'may not hold spaces, control characters or any of ~ ^ ? [ \\ *, and may not start with . - or /',
);

/** An environment's name in which `*` stands for any run of characters. */
export const EnvironmentPattern = branchName.regex(
  new RegExp(`^[^${NOT_IN_BRANCH}]+$`),
  'may not hold spaces, control characters or any of ~ ^ ? [ \\; use * for any text',
);

export const Slug = shortName.regex(
  /^[a-z0-9][a-z0-9._-]*$/,
  'may hold only letters, digits and . _ -, and must start with a letter or a digit',
);

export const Id = z.string().regex(/^[\w-]{1,64}$/, 'is not an id');

/** PostgreSQL can hold neither NUL nor half a surrogate pair, so both become U+FFFD on the way in. */
function storable(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\uFFFD');
}

export function text(maxLength: number): z.ZodString {
  return z.string().max(maxLength, tooLong(maxLength)).overwrite(storable);
}

/** Keeps the start and the end of an over-long text: a build log names its failure last. */
export function shorten(value: string, maxLength: number): string {
  if (value.length <= maxLength) return storable(value);
  const marker = ' […] ';
  const half = Math.floor((maxLength - marker.length) / 2);
  return storable(value.slice(0, half) + marker + value.slice(-half));
}

export function shortenedText(maxLength: number): z.ZodString {
  return z.string().overwrite((value) => shorten(value, maxLength));
}

export const Label = text(LIMITS.labelLength);
export const Url = text(LIMITS.urlLength);
export const Reason = text(LIMITS.reasonLength).trim().min(1, 'must say why');

/** An instant as the API writes it: ISO 8601 in UTC, to the millisecond. */
export const Time = z.string().meta({ format: 'date-time' });

/** An instant as callers may write it, with any offset. */
export const TimeInput = z.iso
  .datetime({
    offset: true,
    error: 'must be an ISO 8601 time with a zone, such as 2027-01-31T18:00:00Z',
    abort: true,
  })
  .refine((value) => isStorableYear(new Date(value).getUTCFullYear()), {
    error: 'must be in the years 1970 to 9999',
    abort: true,
  })
  .overwrite((value) => new Date(value).toISOString());

function isStorableYear(year: number): boolean {
  return year >= 1970 && year <= 9999;
}

export function wholeNumber(min: number, max: number): z.ZodNumber {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.number({ error }).int({ error, abort: true }).min(min, error).max(max, error);
}

/** A number in a query string. */
export function queryNumber(min: number, max: number): z.ZodType<number, number | string> {
  return z.coerce.number<number | string>({ error: 'must be a number' }).pipe(wholeNumber(min, max));
}

/** One value or several, as a repeated or a comma-separated query parameter. */
export function queryList<Item extends string>(item: z.ZodType<Item>): z.ZodType<Item[], Item | Item[]> {
  const split = (value: Item | Item[]): string[] => [value].flat().flatMap((part) => part.split(','));
  return z.preprocess(split, z.array(item));
}

function isShallow(value: unknown, levelsLeft: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levelsLeft > 0 && Object.values(value).every((inner) => isShallow(inner, levelsLeft - 1));
}

function countValues(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce<number>((count, inner) => count + 1 + countValues(inner), 0);
}

/** The caller's own JSON. It is stored and returned as it came, and never queried. */
export const Metadata = z
  .record(z.string(), z.unknown(), 'must be a JSON object')
  .refine((value) => isShallow(value, LIMITS.metadataDepth), {
    error: `must be nested at most ${LIMITS.metadataDepth} levels deep`,
    abort: true,
  })
  .refine((value) => countValues(value) <= LIMITS.metadataValues, {
    error: `must hold at most ${LIMITS.metadataValues} values, counting those nested`,
  })
  .refine((value) => new TextEncoder().encode(JSON.stringify(value)).length <= LIMITS.metadataBytes, {
    error: `must be at most ${LIMITS.metadataBytes} bytes of JSON`,
  });
export type Metadata = z.infer<typeof Metadata>;
