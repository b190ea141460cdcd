/** What a column of a log can be read as. */
export const FIELDS = [
  'at',
  'project',
  'environment',
  'endedAt',
  'outcome',
  'version',
  'actor',
  'error',
  'duration',
  'date',
] as const;
export type Field = (typeof FIELDS)[number];

/** What a status word can mean. A row that is `ignored` was never a deploy, and is left out. */
export const MEANINGS = [
  'succeeded',
  'failed',
  'cancelled',
  'crashed',
  'rejected',
  'running',
  'ignored',
] as const;
export type Meaning = (typeof MEANINGS)[number];

export type DateOrder = 'dmy' | 'mdy';

export interface TimeOptions {
  /** For times that name no zone. Default UTC. */
  readonly timeZone?: string;
  /** Settles dates such as 03/04/2026. */
  readonly dateOrder?: DateOrder;
}

export interface ReadOptions extends TimeOptions {
  /** How long a deploy lasts where the input does not say. Default, the median of those where it does. */
  readonly durationSeconds?: number;
  /** The column for a field, in place of the one that would be found. An empty name means none. */
  readonly columns?: Partial<Record<Field, string>>;
  /** Names the project of a log that has one or none, and picks it from a log that has several. */
  readonly project?: string;
  readonly outcomes?: Readonly<Record<string, Meaning>>;
}

/** How a log was understood. */
export interface Reading {
  /** The tool that wrote it, if that is known. */
  readonly format: string | null;
  /** Every column that it has. Nested fields are joined with dots. */
  readonly available: readonly string[];
  /** The columns that each field was read from. */
  readonly columns: Record<Field, readonly string[]>;
  /** Its status words, with null for one that is not understood. */
  readonly outcomes: readonly { readonly word: string; readonly meaning: Meaning | null }[];
}

/** A name or a word without its case, spaces and punctuation. The dots of a nested field stay. */
export function plain(name: string): string {
  return name.toLowerCase().replace(/[\s_()[\]-]/g, '');
}
