/** Whether a byte of UTF-8 lies inside a character, after its first. */
export function isContinuationByte(byte = 0): boolean {
  return (byte & 0b1100_0000) === 0b1000_0000;
}
