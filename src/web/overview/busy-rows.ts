import type { Deployment, Environment } from '../../client/index.js';
import { awaitsApproval } from '../approvals/approvals-query.js';
import { type Liveness, livenessOf } from '../live/liveness.js';
import type { State } from '../ui/badge.js';

/** What needs a person comes first. */
const URGENCY: State[] = [
  'silent',
  'held',
  'unattended',
  'unapproved',
  'stopping',
  'running',
  'backlogged',
  'claimed',
  'locked',
  'queued',
];

export interface BusyRow {
  readonly environment: Environment;
  readonly state: State;
  readonly liveness: Liveness | null;
}

/** The waiter that starts next. One that awaits approval is in no one's way. */
export function firstWaiter({ queue }: Environment): Deployment | undefined {
  return queue.find((waiter) => !awaitsApproval(waiter)) ?? queue[0];
}

function rowOf(environment: Environment, now: number): BusyRow {
  const liveness = environment.current && livenessOf(environment.current, now);
  const isHeld = environment.freezes.some((freeze) => freeze.deploymentId);
  const waiter = firstWaiter(environment);
  const waiting = waiter ? livenessOf(waiter, now).state : 'queued';
  return { environment, liveness, state: liveness?.state ?? (isHeld ? 'held' : waiting) };
}

/** Healthy rows keep their order by name, so that a heartbeat does not move them. */
function timeLeft({ state, liveness }: BusyRow): number {
  return state === 'silent' || state === 'unattended' ? (liveness?.leftMs ?? Number.MAX_SAFE_INTEGER) : 0;
}

export function mostUrgentFirst(environments: Environment[], now: number): BusyRow[] {
  return environments
    .map((environment) => rowOf(environment, now))
    .sort((a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state) || timeLeft(a) - timeLeft(b));
}
