import type { Position as LogPosition } from '@eventstore/db-client';
import type { Position } from '../event-store.js';

/** The server orders its log by two 64-bit offsets, commit first. Side by side they are one number in that order. */
export function packPosition({ commit, prepare }: LogPosition): Position {
  return (commit << 64n) | prepare;
}

export function unpackPosition(position: Position): LogPosition {
  return { commit: position >> 64n, prepare: BigInt.asUintN(64, position) };
}
