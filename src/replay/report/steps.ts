import { duration, whyOutdated } from '../../wording/index.js';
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

  if (answer !== 201)
    add(queuedAt, 'queued', () => `202 queued${run.blocker ? ` behind ${blocker(run)}` : ''}`);
  if (claimedAt === startedAt) {
    add(claimedAt, 'running', grant);
  } else {
    add(claimedAt, 'claimed', grant);
    add(run.postponedAt, 'claimed', () => 'waiting for a busy worker');
    add(startedAt, 'running', () => `started${run.overlaps ? ` while #${run.overlaps} was running` : ''}`);
  }
  add(cancelRequestedAt, 'cancel_requested', () => 'asked to stop');
  if (run.reason === 'silent') add(silentFrom, 'silent', () => 'last heard from');
  add(endedAt, run.status, (at) => ending(run, at));
  add(lateResult?.at, 'late_result', () => `reported ${lateResult?.outcome} too late: 409 claim_lost`);
  return steps.sort((left, right) => left.at - right.at);
}

function blocker({ blocker }: Run): string {
  return blocker?.number ? `#${blocker.number}` : (blocker?.deploymentId ?? 'an earlier deployment');
}

function ending(run: Run, at: number): string {
  const {
    status,
    reason,
    startedAt,
    silentFrom = at,
    error,
    falseFailure,
    supersededBy,
    rollbackTarget,
  } = run;
  const after = startedAt === undefined ? '' : ` after ${duration(at - startedAt)}`;
  const target =
    status === 'succeeded' && rollbackTarget
      ? `, back on ${rollbackTarget.version ?? rollbackTarget.id}`
      : '';
  const cause = error ? `: ${error}` : '';
  switch (status) {
    case 'rejected':
      return run.answer ? `${run.answer} ${reason}: ${refusal(run, at)}` : `refused${cause}`;
    case 'superseded':
      return `${reason === 'outdated' ? 'outdated' : 'superseded'} by ${supersededBy ? `#${supersededBy}` : 'a newer one'}`;
    case 'abandoned':
      if (reason === 'silent') return `abandoned after ${duration(at - silentFrom)} of silence`;
      if (reason === 'never_started') return 'abandoned: no orchestrator started it';
      return `${reason === 'forced' ? 'force-released' : 'crashed'}${after}${cause}`;
    default:
      return `${status}${after}${target}${cause}${falseFailure ? ' (a false failure)' : ''}`;
  }
}

function refusal(run: Run, at: number): string {
  switch (run.reason) {
    case 'publish_in_progress': {
      const { status, heardAt } = run.blocker ?? {};
      const heard = heardAt === undefined ? '' : `, heard from ${duration(Math.max(0, at - heardAt))} ago`;
      return `${blocker(run)} is ${status}${heard}`;
    }
    case 'outdated':
      return run.outdated ? whyOutdated(run.outdated, blocker(run)) : `${blocker(run)} has a newer sequence`;
    case 'environment_frozen':
      return `${run.freeze?.name} (${run.freeze?.reason})`;
    case 'queue_full':
      return 'too many are waiting';
    case 'slug_taken':
      return 'another project owns the slug';
    default:
      return 'there is no success to roll back to';
  }
}
