import type { RollbackTarget } from '../contract/index.js';
import type { DeploymentState } from './deployment.js';
import { steadyTime } from './steady-time.js';

/* Which versions an environment has had, so that a rollback goes to the last good one and never to a bad one. */

/** An older version can still be named, but is never the default. */
const VERSIONS_KEPT = 50;
const VERSIONS_SUGGESTED = 3;

interface SucceededVersion extends RollbackTarget {
  /** The fence of its newest success. */
  readonly fence?: number;
  readonly metadataChecksum?: number;
  /** A rollback has gone back past it, and it has not succeeded since. */
  readonly isLeftBehind?: true;
}

export interface VersionHistory {
  /** Each version once, by its newest success, the newest first. */
  readonly succeeded: readonly SucceededVersion[];
  /** When the first of those succeeded, in steady time. */
  readonly lastSucceededAt?: number;
  /** What a rollback would undo: the latest deploy that started and has ended. Null after a destroy. */
  readonly lastTried: RollbackTarget | null;
  /** A success that is no longer in the list may have been left behind, unless its fence is above this. */
  readonly leftBehindUpTo?: number;
  /** The fence of the latest destroy that started. */
  readonly destroyedAtFence?: number;
}

export const NO_VERSIONS: VersionHistory = { succeeded: [], lastTried: null };

/** A deployment with no version is a version of its own, and a rollback to it is that version again. */
export function versionOf({ id, version, rollbackTo }: DeploymentState): RollbackTarget {
  return { id: version === null ? (rollbackTo ?? id) : id, version };
}

function isSameVersion(left: RollbackTarget, right: RollbackTarget | null): boolean {
  return left.version === null ? left.id === right?.id : left.version === right?.version;
}

export function versionsAfterStart(history: VersionHistory, started: DeploymentState): VersionHistory {
  if (started.kind === 'destroy') return { ...history, destroyedAtFence: started.fence ?? 0 };
  if (started.rollbackTo === null) return history;
  const place = history.succeeded.findIndex((each) => isSameVersion(each, versionOf(started)));
  // A target that is not in the list is older than all that are.
  const succeeded = history.succeeded.map((each, index) =>
    place < 0 || index < place ? { ...each, isLeftBehind: true as const } : each,
  );
  const leftBehindUpTo = place < 0 ? succeeded.at(-1)?.fence : history.leftBehindUpTo;
  return { ...history, succeeded, leftBehindUpTo };
}

/** For a deploy, a rollback or a destroy that had started. */
export function versionsAfterEnd(history: VersionHistory, ended: DeploymentState): VersionHistory {
  // Going back from a destroy restores what was there.
  if (ended.kind === 'destroy') return { ...history, lastTried: null };
  const tried = versionOf(ended);
  if (ended.status !== 'succeeded')
    return ended.rollbackTo === null ? { ...history, lastTried: tried } : history;
  const others = history.succeeded.filter((each) => !isSameVersion(each, tried));
  const forgotten = others[VERSIONS_KEPT - 1];
  const { fence, endedAt, internal } = ended;
  const success = { ...tried, fence: fence ?? undefined, metadataChecksum: internal.metadataChecksum };
  return {
    ...history,
    leftBehindUpTo: forgotten?.isLeftBehind ? forgotten.fence : history.leftBehindUpTo,
    succeeded: [success, ...others.slice(0, VERSIONS_KEPT - 1)],
    lastSucceededAt: endedAt
      ? steadyTime({ at: endedAt, clockShiftMs: internal.shifts?.endedAt })
      : undefined,
    lastTried: tried,
  };
}

export function findSuccess(
  { succeeded }: VersionHistory,
  version: RollbackTarget,
): SucceededVersion | undefined {
  return succeeded.find((each) => isSameVersion(each, version));
}

/** Whether a rollback has gone back past a version that succeeded under `fence`. In doubt, it has. */
export function isLeftBehind(history: VersionHistory, version: RollbackTarget, fence: number): boolean {
  const known = findSuccess(history, version);
  return known ? known.isLeftBehind === true : fence <= (history.leftBehindUpTo ?? -1);
}

/** Whether versions may have succeeded that the history no longer holds. */
export function mayHaveForgotten({ succeeded }: VersionHistory): boolean {
  return succeeded.length >= VERSIONS_KEPT;
}

/** The newest version that succeeded, other than `bad` and those left behind. */
export function lastGoodVersion(
  { succeeded }: VersionHistory,
  bad: RollbackTarget | null,
): RollbackTarget | null {
  const good = succeeded.find((each) => !each.isLeftBehind && !isSameVersion(each, bad));
  return good ? { id: good.id, version: good.version } : null;
}

/** A few that a person could name, the newest first. One that was left behind is never suggested. */
export function recentVersions({ succeeded }: VersionHistory): readonly RollbackTarget[] {
  return succeeded
    .filter((each) => !each.isLeftBehind)
    .slice(0, VERSIONS_SUGGESTED)
    .map(({ id, version }) => ({ id, version }));
}

/** Whether `target` last succeeded under a fence below `fence`. */
export function succeededBefore(
  { succeeded }: VersionHistory,
  target: RollbackTarget,
  fence: number,
): boolean {
  return succeeded.some((each) => each.id === target.id && (each.fence ?? 0) < fence);
}

export function findVersion({ succeeded }: VersionHistory, version: string): RollbackTarget | undefined {
  return succeeded.find((each) => each.version === version);
}
