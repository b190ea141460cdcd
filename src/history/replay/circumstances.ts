import type { Freeze } from '../../contract/index.js';
import type { Conditions, Intervention } from '../../domain/index.js';
import { freezesAfter } from '../freezes.js';
import { groupBy } from '../group-by.js';
import type { Recording } from '../incident.js';
import { recordedDecisions } from './recorded-decisions.js';

export interface TimedIntervention {
  readonly at: number;
  readonly environment: string;
  readonly command: Intervention;
}

interface Period {
  readonly from: number;
  readonly freezes: readonly Freeze[];
  readonly resumedAt: number;
}

/** What happened around the requests, and would have under any policy: freezes, outages and operators' commands. */
export class Circumstances {
  private readonly periods: Period[];
  readonly interventions: Map<string, TimedIntervention[]>;

  constructor(recording: Recording | undefined) {
    let period: Period = { from: -Infinity, freezes: recording?.freezes ?? [], resumedAt: 0 };
    this.periods = [period];
    for (const event of recording?.events ?? []) {
      const resumedAt = event.resumedAt ? Date.parse(event.resumedAt) : 0;
      if (event.type === 'FreezeSet' || event.type === 'FreezeLifted') {
        const from = Math.max(period.from, Date.parse(event.at));
        this.periods.push((period = { ...period, from, freezes: freezesAfter(period.freezes, event) }));
      } else if (resumedAt > period.resumedAt) {
        this.periods.push((period = { ...period, from: Math.max(period.from, resumedAt), resumedAt }));
      }
    }
    this.interventions = groupBy(recording && [...interventionsIn(recording)], (each) => each.environment);
  }

  at(now: number): Conditions {
    const { freezes, resumedAt } = this.periods.findLast(({ from }) => from <= now) as Period;
    return { now, freezes, resumedAt };
  }

  nextChangeAfter(now: number): number {
    return this.periods.find(({ from }) => from > now)?.from ?? Infinity;
  }
}

function* interventionsIn(recording: Recording): Generator<TimedIntervention> {
  for (const { cause, conditions } of recordedDecisions(recording)) {
    if (!cause) continue;
    const { type, data, environment } = cause;
    const at = conditions.now;
    if (type === 'DeploymentAbandoned' || type === 'HoldReleased') {
      const { deploymentId, note: reason = '' } = data;
      yield { at, environment, command: { type: 'forceRelease', deploymentId, reason } };
    } else if ((type === 'CancellationRequested' || type === 'DeploymentCancelled') && data.reason) {
      yield {
        at,
        environment,
        command: { type: 'cancel', deploymentId: data.deploymentId, reason: data.reason },
      };
    }
  }
}
