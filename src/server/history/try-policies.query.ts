import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { listForTrial } from '../../../projections/deployments/for-trial.js';
import type { ReadScope } from '../../../projections/scope.js';
import {
  LIMITS,
  type NamedPolicy,
  type PolicyTrial,
  type PolicyTrialBody,
  type Principal,
  TRIAL_LIMITS,
} from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { covers, type DeploymentState, isInScope, isoTime, mayChangePolicy } from '../../domain/index.js';
import { Trial } from '../../replay/trial/trial.js';
import { Clock } from '../../runtime/clock.js';
import { Control } from '../control/control.js';
import { invalid, Refusal } from '../http/refusal.js';

/** How many deployments before the period are read, to know which versions had succeeded. */
const EARLIER_DEPLOYMENTS = 5000;
/** A heartbeat waits behind a trial for about this long at most. */
const SLICE_MS = 2;
/** How much of the time that the request has left may have passed when each part must be over. */
const SHARE_OF_TIME = { period: 0.45, earlier: 0.6, deciding: 0.9 };

export class TryPolicies extends Query<PolicyTrial> {
  constructor(
    readonly principal: Principal,
    readonly scope: ReadScope,
    readonly body: PolicyTrialBody,
    readonly deadline: number,
  ) {
    super();
  }
}

interface Batch {
  /** Newest first. */
  readonly deployments: DeploymentState[];
  readonly hasMore: boolean;
}

@QueryHandler(TryPolicies)
export class TryPoliciesHandler implements IQueryHandler<TryPolicies> {
  constructor(
    private readonly database: Database,
    private readonly control: Control,
    private readonly clock: Clock,
  ) {}

  async execute({ principal, scope, body, deadline }: TryPolicies): Promise<PolicyTrial> {
    const began = performance.now();
    const endOf = (part: keyof typeof SHARE_OF_TIME): number =>
      began + SHARE_OF_TIME[part] * (deadline - began);
    const { policies, project } = body;
    refuseHiddenEnvironments(scope, policies);
    const until = Math.min(body.until ? Date.parse(body.until) : Infinity, this.clock.now() + 1);
    const since = body.since
      ? Date.parse(body.since)
      : Math.max(0, until - TRIAL_LIMITS.defaultDays * 86_400_000);
    if (since >= until) throw invalid('since', 'must not be in the future');

    const others = this.othersWithLocks(principal, body);
    const patterns = [...new Set([...policies, ...others].map((policy) => policy.project))];
    const read = async (
      period: { since?: string; until: string },
      most: number,
      stopAt: number,
    ): Promise<Batch> => {
      const narrowed = patterns.length > 0 && patterns.length <= LIMITS.patternsPerToken ? patterns : null;
      const deployments: DeploymentState[] = [];
      let cursor: string | undefined;
      do {
        const page = await listForTrial(
          this.database.searches,
          narrowed,
          { ...period, project, cursor },
          scope,
        );
        deployments.push(...page.items);
        cursor = page.next ?? undefined;
      } while (cursor && deployments.length < most && performance.now() < stopAt);
      return { deployments, hasMore: cursor !== undefined };
    };
    const tried = await read(
      { since: isoTime(since), until: isoTime(until) },
      TRIAL_LIMITS.requests,
      endOf('period'),
    );
    const from = tried.hasMore ? Date.parse(tried.deployments.at(-1)!.requestedAt) : since;
    const earlier = await read({ until: isoTime(from) }, EARLIER_DEPLOYMENTS, endOf('earlier'));

    const teams = new Map(
      this.control.state.tokensByHash.valueSeq().map(({ name, teams = [] }) => [name, teams]),
    );
    const trial = new Trial({
      policies,
      others,
      deployments: [...tried.deployments, ...earlier.deployments].reverse(),
      firstTried: earlier.deployments.length,
      since: from,
      until,
      isPartial: tried.hasMore,
      hasEarlier: earlier.hasMore,
      isNarrowed: project !== undefined || !isInScope(scope, { project: '*', environment: '*' }),
      teamsOf: (name) => teams.get(name),
    });
    await runInSlices(trial.steps(), endOf('deciding'));
    return trial.result();
  }

  /** The stored policies that would remain, and that name a lock which the tried ones name too. */
  private othersWithLocks(principal: Principal, { policies, prune }: PolicyTrialBody): NamedPolicy[] {
    const replaced = new Set(policies.map(({ name }) => name));
    const lockNames = new Set(policies.flatMap(({ locks = {} }) => Object.keys(locks)));
    return this.control.state.policies.items.filter(
      (policy) =>
        Object.keys(policy.locks ?? {}).some((name) => lockNames.has(name)) &&
        !replaced.has(policy.name) &&
        !(prune && mayChangePolicy(principal, policy)),
    );
  }
}

/** With an environment's history hidden, every request that must come after it would seem to be refused. */
function refuseHiddenEnvironments(scope: ReadScope, policies: readonly NamedPolicy[]): void {
  const policy = policies.find(({ after }) => after && !covers(scope.environments, after.environment));
  if (!policy) return;
  throw new Refusal(
    'forbidden',
    `The policy "${policy.name}" depends on the environment "${policy.after?.environment}", which this token may not see.`,
  );
}

/** Takes the steps until `stopAt`, and lets the replica's other work go on in between. */
async function runInSlices(steps: Iterator<void>, stopAt: number): Promise<void> {
  for (let pauseAt = 0; !steps.next().done;) {
    if (performance.now() < pauseAt) continue;
    if (performance.now() >= stopAt) return;
    await nextTurn();
    pauseAt = performance.now() + SLICE_MS;
  }
}
