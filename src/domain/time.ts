export function isoTime(ms: number): string {
  return new Date(ms).toISOString();
}

export function secondsAfter(time: string, seconds: number): string {
  return isoTime(Date.parse(time) + seconds * 1000);
}
