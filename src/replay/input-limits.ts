import { InputError } from './input-error.js';

/** A replay holds its whole input in memory. */
export const INPUT_LIMITS = { bytes: 100_000_000, rows: 500_000 } as const;

export function checkSize(bytes: number): void {
  if (bytes <= INPUT_LIMITS.bytes) return;
  throw new InputError(`The input is over ${INPUT_LIMITS.bytes / 1e6} MB. Split it by project or by time.`);
}

export function checkRowCount(rows: number): void {
  if (rows <= INPUT_LIMITS.rows) return;
  const limit = INPUT_LIMITS.rows.toLocaleString('en');
  throw new InputError(`The input has over ${limit} rows. Split it by project or by time.`);
}
