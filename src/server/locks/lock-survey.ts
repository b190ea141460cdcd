import { Injectable } from '@nestjs/common';
import { environmentNames, readableEnvironments } from '../../../projections/environments/named.js';
import { loadHolds } from '../../../projections/environments/queries.js';
import { ViewRunner } from '../../../projections/runner.js';
import { environmentKey } from '../../collections/environment-key.js';
import { type EnvironmentRef, LIMITS } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import {
  type Conditions,
  type EnvironmentState,
  type LockState,
  type LockUser,
  requiredLocks,
  steadyTime,
  unticketedUsers,
} from '../../domain/index.js';
import { TRUSTED_FOR_MS } from '../../runtime/fresh-copy.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import { Control } from '../control/control.js';
import { ANSWER_WITHIN_MS } from '../http/deadline.js';

/** For this long after a change, a claim that another replica decided under the old policies may still be written. */
const POLICY_SPREADS_MS = TRUSTED_FOR_MS + ANSWER_WITHIN_MS;

/** What the views showed, and under which policies and recovery. */
export interface Survey extends Pick<Conditions, 'policies' | 'recovery'> {
  readonly startedAt: number;
  /** When the first survey under these policies started. */
  readonly firstAt: number;
  readonly unticketed: readonly LockUser[];
}

/** Reads the environments that locks concern from the views, to find those who have locks without a ticket. */
@Injectable()
export class LockSurvey {
  private latest: Survey | undefined;

  constructor(
    private readonly database: Database,
    private readonly views: ViewRunner,
    private readonly control: Control,
    private readonly conditions: CurrentConditions,
  ) {}

  /** A survey that allows for every change of policy, and every recovery, acknowledged so far. */
  async current(state: LockState): Promise<Survey> {
    const askedAt = performance.now();
    await this.control.confirm();
    for (;;) {
      const survey = this.latestUnder(this.conditions.get());
      if (survey && survey.startedAt >= Math.min(askedAt, survey.firstAt + POLICY_SPREADS_MS)) return survey;
      await this.take(state);
    }
  }

  /** Takes a new survey. Gives the environments that have tickets, or are busy under a lock. */
  async take(state: LockState): Promise<EnvironmentState[]> {
    const startedAt = performance.now();
    const conditions = this.conditions.get();
    await this.views.catchUp();
    const busy = await this.covered(conditions, true);
    const found = await readableEnvironments(this.database, [...busy, ...state.tickets]);
    const environments = [...found.values()];

    const idle = (await this.mayBePaused(conditions)).filter((place) => !found.has(environmentKey(place)));
    const paused = idle.length > 0 ? idle.map(await loadHolds(this.database, idle)) : [];
    const unticketed = unticketedUsers([...environments, ...paused], state, conditions);
    const { policies, recovery } = conditions;
    const { latest } = this;
    const firstAt = latest && latest.policies === policies ? latest.firstAt : startedAt;
    if (startedAt >= (latest?.startedAt ?? 0))
      this.latest = { startedAt, firstAt, policies, recovery, unticketed };
    return environments;
  }

  private latestUnder({ policies, recovery }: Conditions): Survey | undefined {
    const { latest } = this;
    return latest && latest.policies === policies && latest.recovery === recovery ? latest : undefined;
  }

  /** All environments are read once for each recovery. After that, those with the longest pauses are enough. */
  private async mayBePaused(conditions: Conditions): Promise<readonly EnvironmentRef[]> {
    const { recovery, now, clockShiftMs = 0 } = conditions;
    if (!recovery || now - clockShiftMs > steadyTime(recovery) + 1000 * LIMITS.leaseSeconds) return [];
    const known = this.latestUnder(conditions)?.unticketed.filter(({ status }) => status === 'recovery');
    return known ?? [...(await this.covered(conditions, false)), ...(recovery.pauseExtendedFor ?? [])];
  }

  private async covered(conditions: Conditions, onlyBusy: boolean): Promise<EnvironmentRef[]> {
    const places = await environmentNames(this.database, onlyBusy);
    return places.filter((place) => requiredLocks(conditions, place));
  }
}
