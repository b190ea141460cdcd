// A busy server writes the same few milliseconds over and over, and writing one is a tenth of a decision's cost.
const SLOTS = 127;
const recentTimes = new Float64Array(SLOTS).fill(NaN);
const recentTexts = new Array<string>(SLOTS).fill('');

export function isoTime(ms: number): string {
  const slot = Math.abs(Math.trunc(ms) % SLOTS);
  if (recentTimes[slot] !== ms) {
    recentTexts[slot] = new Date(ms).toISOString();
    recentTimes[slot] = ms;
  }
  return recentTexts[slot]!;
}

let lastText = '';
let lastTime = NaN;

/** The reverse of `isoTime`. Events that were decided together share a time, which is then parsed once. */
export function msOf(time: string): number {
  if (time !== lastText) lastTime = Date.parse((lastText = time));
  return lastTime;
}

export function secondsAfter(time: string, seconds: number): string {
  return isoTime(msOf(time) + seconds * 1000);
}
