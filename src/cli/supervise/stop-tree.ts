import type { ProcessTree } from './process-tree.js';
import { type Selection, signalOnce } from './signal-once.js';

export interface StopPlan {
  readonly signal: NodeJS.Signals;
  /** Leaves out the members that have had a signal from elsewhere, or will get one. */
  readonly select?: Selection;
  /** Counted from when all have their signal. */
  readonly graceMs: number;
  /** The `performance.now()` at which they are killed, whatever the grace. */
  readonly stopBy: () => number;
}

const everyMember: Selection = (members) => members;

/**
 * One signal for each process, then the grace, then SIGKILL. Resolves when no member is left. `onGrace` is called as
 * the first of them gets its signal, and again when the last has.
 */
export async function stopTree(
  tree: ProcessTree,
  plan: StopPlan,
  onGrace?: (endsAt: number) => void,
): Promise<void> {
  const { signal, select = everyMember, graceMs, stopBy } = plan;
  const told = new Set<number>();
  const noting: Selection = (members) => {
    const own = tree.withoutNested(members);
    for (const { pid } of own) told.add(pid);
    return select(own);
  };
  await signalOnce(tree, signal, noting, stopBy, () => onGrace?.(performance.now() + graceMs));
  const graceEndsAt = performance.now() + graceMs;
  onGrace?.(graceEndsAt);
  const killAt = (): number => Math.min(graceEndsAt, stopBy());

  // What they start from now on is their clean-up, which is left alone for as long as any of them runs.
  if (await tree.until((members) => !members.some(({ pid }) => told.has(pid)), killAt))
    await signalOnce(tree, 'SIGTERM', everyMember, killAt);
  if (!(await tree.endsBy(killAt))) await tree.kill();
}
