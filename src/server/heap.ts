import { executionAsyncResource } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';

/** On a large machine V8 lets the heap grow to four times what is live before it collects. Half as much again is mostly enough. */
export function keepHeapSmall(growthPercent = 50): void {
  setFlagsFromString(`--heap-growing-percent=${growthPercent}`);
}

const kept: object[] = [];

/**
 * A collection while the server is idle can free the shape of `process.nextTick`'s records. V8 then builds every later
 * one the slow way, at ten times the cost, and Node's HTTP makes several for each request. One record keeps the shape.
 */
export function keepTicksFast(): void {
  process.nextTick(() => kept.push(executionAsyncResource()));
}
