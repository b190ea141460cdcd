import {
  duration,
  listLocks,
  reviewer,
  WAITS,
  whyDenied,
  whyEnded,
  whyOutdated,
  whyRejected,
} from '../../wording/index.js';
import type { Run } from '../incident.js';

export type StepType = Run['status'] | 'cancel_requested' | 'silent' | 'late_result';

export interface Step {
  readonly at: number;
  /** The status that the run takes, or something that happens to it on the way. */
  readonly type: StepType;
  /** What happened and why, naming other lanes as `#2`. */
  readonly text: string;
}

/** The events of a run, in order and in words. */
export function stepsOf(run: Run): Step[] {
  const { answer, queuedAt, claimedAt, startedAt, cancelRequestedAt, silentFrom, endedAt, lateResult } = run;
  const steps: Step[] = [];
  const add = (at: number | undefined, type: StepType, text: (at: number) => string): void => {
    if (at !== undefined) steps.push({ at, type, text: text(at) });
  };
  const grant = (at: number): string =>
    answer === 202 || (queuedAt !== undefined && queuedAt < at)
      ? `granted after waiting ${duration(at - (queuedAt ?? at))}`
      : `${answer ? `${answer} ` : ''}granted: the environment is free`;

  if (answer !== 201) add(queuedAt, 'queued', () => `202 queued${reasonForQueuing(run)}`);
  for (const review of run.approval?.approvedBy ?? [])
    add(Date.parse(review.at), 'queued', () => `approved by ${reviewer(review)}`);
  if (answer === 202 && run.locksRequestedAt !== claimedAt)
    add(run.locksRequestedAt, 'queued', () => `asked for its locks: ${listLocks(run.locks ?? {})}`);
  if (claimedAt === startedAt) {
    add(claimedAt, 'running', grant);
  } else {
    add(claimedAt, 'claimed', grant);
    add(run.postponedAt, 'claimed', () => WAITS.busyWorker);
    add(startedAt, 'running', () => `started${run.overlaps ? ` while #${run.overlaps} was running` : ''}`);
  }
  add(cancelRequestedAt, 'cancel_requested', () => 'asked to stop');
  if (run.reason === 'silent') add(silentFrom, 'silent', () => 'last heard from');
  add(endedAt, run.status, (at) => ending(run, at));
  add(lateResult?.at, 'late_result', () => `reported ${lateResult?.outcome} too late: 409 claim_lost`);
  return steps.sort((left, right) => left.at - right.at);
}

function reasonForQueuing(run: Run): string {
  if (run.approval) return ' for approval';
  return run.blocker ? ` behind ${blocker(run)}` : '';
}

function blocker({ blocker }: Run): string {
  return blocker?.number ? `#${blocker.number}` : (blocker?.deploymentId ?? 'an earlier deployment');
}

function ending(run: Run, at: number): string {
  const { status, reason = null, startedAt, silentFrom = at, error, supersededBy, rollbackTarget } = run;
  const after = startedAt === undefined ? '' : ` after ${duration(at - startedAt)}`;
  const cause = error ? `: ${error}` : '';
  if (status === 'rejected')
    return run.answer ? `${run.answer} ${reason}: ${refusal(run, at)}` : `refused${cause}`;
  if (run.denial) return `${status}: ${whyDenied(run.denial)}`;
  if (status === 'superseded')
    return `${reason === 'outdated' ? 'outdated' : 'superseded'} by ${supersededBy ? `#${supersededBy}` : 'a newer one'}`;
  if (status === 'abandoned') {
    if (reason === 'silent') return `abandoned after ${duration(at - silentFrom)} of silence`;
    if (reason === 'never_started') return `abandoned: ${whyEnded({ reason })}`;
    return `${reason === 'forced' ? 'force-released' : 'crashed'}${after}${cause}`;
  }
  const target =
    status === 'succeeded' && rollbackTarget
      ? `, back on ${rollbackTarget.version ?? rollbackTarget.id}`
      : '';
  return `${status}${after}${target}${cause}${run.falseFailure ? ' (a false failure)' : ''}`;
}

function refusal(run: Run, at: number): string {
  const { reason = '', outdated, freeze } = run;
  if (run.denial) return whyDenied(run.denial);
  if (run.busyLock) return `the lock ${run.busyLock} is in use`;
  if (outdated) return whyOutdated(outdated, blocker(run));
  if (freeze) return `${freeze.name} (${freeze.reason})`;
  if (reason === 'outdated') return `${blocker(run)} has a newer sequence`;
  if (reason === 'no_rollback_target') return 'there is no success to roll back to';
  if (reason !== 'publish_in_progress') return whyRejected(reason);
  const { status, heardAt } = run.blocker ?? {};
  const heard = heardAt === undefined ? '' : `, heard from ${duration(Math.max(0, at - heardAt))} ago`;
  return `${blocker(run)} is ${status}${heard}`;
}
