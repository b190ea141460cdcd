import type { ActiveFreeze, Environment } from '../contract/index.js';

export const REPEAT_LOST_CHANGES =
  'A token that was revoked or rotated in the lost time works again with its old secret. ' +
  'Repeat those changes, and any to freezes and policies.';

/** The longest of these environments' pauses. A recovery pauses all of them, so one page of them shows it. */
export function longestPause(environments: readonly Environment[]): ActiveFreeze | undefined {
  return environments
    .flatMap(({ freezes }) => freezes.filter(({ recovery }) => recovery))
    .sort((left, right) => Date.parse(right.until!) - Date.parse(left.until!))
    .at(0);
}
