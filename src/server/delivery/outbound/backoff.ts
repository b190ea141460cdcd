/** Doubles with each attempt up to `longestMs`. Up to a fifth is taken off, so that retries spread out. */
export function backoffMs(attempts: number, firstMs: number, longestMs: number): number {
  return Math.round(Math.min(firstMs * 2 ** (attempts - 1), longestMs) * (1 - Math.random() / 5));
}
