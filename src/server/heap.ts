import { setFlagsFromString } from 'node:v8';

/** On a large machine V8 lets the heap grow to four times what is live before it collects. Half as much again is enough. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=50');
}
