import type {
  Deployment,
  Environment,
  EventData,
  UncertaintyCause,
  WaitingFor,
  WorkerAvailability,
} from '../contract/index.js';
import { theLocks } from './locks.js';
import { missingApprovals } from './policies.js';

/** `plain` is the reader's word for an ordinary deploy. */
export function nounFor({ kind, rollbackTo }: Deployment, plain = 'deploy'): string {
  return rollbackTo ? 'rollback' : { deploy: plain, task: 'task', destroy: 'teardown' }[kind];
}

/** `is running`, `succeeded`, `was cancelled`. */
export function statusPhrase({ status, endedAt }: Pick<Deployment, 'status' | 'endedAt'>): string {
  if (endedAt === null) return `is ${status}`;
  return status === 'succeeded' || status === 'failed' ? status : `was ${status}`;
}

type EndReason = EventData<'DeploymentAbandoned' | 'DeploymentSuperseded'>['reason'];
const END_REASONS: Record<EndReason, string> = {
  silent: 'its holder went silent',
  never_started: 'no orchestrator started it',
  forced: 'it was force-released',
  replaced: 'a newer request replaced it',
  outdated: 'a newer pipeline or a rollback came first',
};

/** Why a deployment was abandoned or superseded, and what its holder said afterwards. */
export function whyEnded({
  reason,
  lateResult,
}: {
  reason: string | null;
  lateResult?: string | null;
}): string {
  return `${END_REASONS[reason as EndReason] ?? reason}${lateReport(lateResult)}`;
}

export function lateReport(lateResult?: string | null): string {
  return lateResult ? `, and later reported "${lateResult}"` : '';
}

export const WAITS: Record<WaitingFor | 'busyWorker', string> = {
  turn: 'waiting for its turn',
  debounce: 'waiting in case a newer request comes',
  freeze: 'waiting for a freeze, a hold or a pause to end',
  approval: 'waiting for approval',
  lock: 'waiting for a lock',
  worker: 'waiting for an orchestrator',
  busyWorker: 'waiting for a busy worker',
};

export function whyWaiting({ waitingFor, workers }: Deployment): string | null {
  return waitingFor && WAITS[waitingFor === 'worker' && workers === 'busy' ? 'busyWorker' : waitingFor];
}

/** As `whyWaiting`, with the names of the locks or of the approvers where it waits for those. */
export function whyWaitingInDetail(deployment: Deployment): string | null {
  const { waitingFor, locks, approval } = deployment;
  if (waitingFor === 'lock' && locks) return `waiting for ${theLocks(locks)}`;
  if (waitingFor === 'approval' && approval) return `waiting for ${missingApprovals(approval)}`;
  return whyWaiting(deployment);
}

export const WORKER_STATES: Record<WorkerAvailability, string> = {
  ready: 'a worker is ready',
  busy: 'every worker is busy',
  none: 'no worker is connected',
};

const UNCERTAINTIES: Record<Exclude<UncertaintyCause, 'recovery'>, string> = {
  failed: 'failed after it had started',
  cancelled: 'was cancelled after it had started',
  abandoned: 'was abandoned after it had started',
  late_result: 'reported a result after it had lost its claim',
};

/** `subject` names the deployment at fault. */
export function whyUncertain(
  { liveUncertain, liveUncertainBecause: cause }: Environment,
  subject = `deployment ${liveUncertain}`,
): string | null {
  if (cause === 'recovery')
    return 'the store may have lost history, so a later deploy may have been forgotten';
  return cause && `${subject} ${UNCERTAINTIES[cause]}, and may have changed what is live`;
}
