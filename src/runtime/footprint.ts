const BYTES_PER_OBJECT = 64;
const BYTES_PER_FIELD = 16;

/** Roughly the memory that parsed JSON takes. Its text is no guide: `{}` is two characters and 64 bytes. */
export function footprint(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 0;
  let bytes = BYTES_PER_OBJECT;
  for (const key in value) bytes += BYTES_PER_FIELD + key.length + footprint(value[key as keyof object]);
  return bytes;
}
