import type { Environment } from '../../client/index.js';
import { type Liveness, livenessOf } from '../live/liveness.js';
import type { State } from '../ui/badge.js';

/** What needs a person comes first. */
const URGENCY: State[] = [
  'silent',
  'held',
  'unattended',
  'stopping',
  'running',
  'backlogged',
  'claimed',
  'queued',
];

export interface BusyRow {
  readonly environment: Environment;
  readonly state: State;
  readonly liveness: Liveness | null;
}

function rowOf(environment: Environment, now: number): BusyRow {
  const liveness = environment.current && livenessOf(environment.current, now);
  const isHeld = environment.freezes.some((freeze) => freeze.deploymentId);
  return { environment, liveness, state: liveness?.state ?? (isHeld ? 'held' : 'queued') };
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
