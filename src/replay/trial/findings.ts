import { type PolicyTrial, TRIAL_LIMITS, type TrialCase, TrialEffect } from '../../contract/index.js';
import type { DeploymentState } from '../../domain/index.js';

/** What one rule of one policy would have done to a request. */
export type Cause = Pick<TrialCase, 'policy' | 'rule' | 'detail' | 'delayMs'>;

type Results = Pick<
  PolicyTrial,
  'affected' | 'totals' | 'totalDelayMs' | 'longestDelayMs' | 'causes' | 'cases'
>;

const byDelayThenNewest = (left: TrialCase, right: TrialCase): number =>
  (right.delayMs ?? 0) - (left.delayMs ?? 0) ||
  right.deployment.requestedAt.localeCompare(left.deployment.requestedAt);

/** Counts every effect that a trial finds, and keeps the most notable cases of each. */
export class Findings {
  private readonly affected = new Set<string>();
  private readonly causes = new Map<string, PolicyTrial['causes'][number]>();
  private readonly effects = Object.fromEntries(
    TrialEffect.options.map((effect) => [effect, { ids: new Set<string>(), cases: [] as TrialCase[] }]),
  ) as Record<TrialEffect, { ids: Set<string>; cases: TrialCase[] }>;
  private totalDelayMs = 0;

  /** The first cause is the one that the case shows. With none, it adds nothing. */
  add(effect: TrialEffect, deployment: DeploymentState, causes: readonly Cause[]): void {
    const [first] = causes;
    if (!first) return;
    this.affected.add(deployment.id);
    this.totalDelayMs += first.delayMs ?? 0;
    for (const { policy, rule } of causes) {
      const key = `${effect} ${policy} ${rule}`;
      this.causes.set(key, { effect, policy, rule, requests: (this.causes.get(key)?.requests ?? 0) + 1 });
    }
    const found = this.effects[effect];
    if (found.ids.has(deployment.id)) return;
    found.ids.add(deployment.id);
    // The newest comes first among equals.
    found.cases.unshift({ effect, ...first, deployment: shown(deployment) });
    if (found.cases.length > 2 * TRIAL_LIMITS.casesPerEffect) found.cases = mostNotable(found.cases);
  }

  results(): Results {
    const effects = Object.entries(this.effects);
    const cases = effects.flatMap(([, found]) => mostNotable(found.cases));
    return {
      affected: this.affected.size,
      totals: Object.fromEntries(effects.map(([effect, { ids }]) => [effect, ids.size])) as Results['totals'],
      totalDelayMs: this.totalDelayMs,
      longestDelayMs: Math.max(0, ...cases.map(({ delayMs = 0 }) => delayMs)),
      causes: [...this.causes.values()].sort((left, right) => right.requests - left.requests),
      cases,
    };
  }
}

function mostNotable(cases: readonly TrialCase[]): TrialCase[] {
  return cases.toSorted(byDelayThenNewest).slice(0, TRIAL_LIMITS.casesPerEffect);
}

function shown(deployment: DeploymentState): TrialCase['deployment'] {
  const { id, project, environment, kind, version, rollbackTo } = deployment;
  const { actor, principal, verified, requestedAt, status } = deployment;
  return {
    id,
    project,
    environment,
    kind,
    version,
    rollbackTo,
    actor,
    principal,
    verified,
    requestedAt,
    status,
  };
}
