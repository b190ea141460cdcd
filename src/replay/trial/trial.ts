import type { LockSet, NamedPolicy, PolicyTrial } from '../../contract/index.js';
import {
  type Arrival,
  type DeploymentState,
  findWorkerDenial,
  isoTime,
  holdOptionFor,
  type LockConflict,
  policiesFor,
  type PolicySet,
  proposedPolicies,
  requiredLocks,
} from '../../domain/index.js';
import { approvalsFrom, statusPhrase } from '../../wording/index.js';
import { trialAssumptions } from './assumptions.js';
import { Findings } from './findings.js';
import type { TrialInput } from './input.js';
import { type Claimant, LockTrial } from './lock-trial.js';
import { PastProjects } from './past-projects.js';

const STEPS = ['requestedAt', 'claimedAt', 'startedAt', 'endedAt'] as const;

interface Moment {
  readonly at: number;
  readonly step: (typeof STEPS)[number];
  readonly deployment: DeploymentState;
  readonly isTried: boolean;
}

/** Tries policies on past deployments. It goes in small steps, so that its caller can pause it or cut it short. */
export class Trial {
  private readonly policies: PolicySet;
  private readonly lockPolicies: PolicySet;
  private readonly past = new PastProjects();
  private readonly findings = new Findings();
  private readonly locks = new LockTrial((...blocked) => this.noteBlocked(...blocked));
  /** For each request that would have been accepted: whether it would have waited for approval. */
  private readonly accepted = new Map<string, boolean>();
  private readonly matched = new Set<string>();
  private readonly tried: DeploymentState[] = [];
  private covered = 0;
  /** The time of the first request that has not been tried, while there is one. */
  private reached: number;
  private hasFinished = false;

  constructor(private readonly input: TrialInput) {
    this.policies = proposedPolicies(input.policies);
    const names = new Set(input.policies.flatMap(({ locks = {} }) => Object.keys(locks)));
    const sharing = input.others.map(({ locks = {}, ...policy }) => ({
      ...policy,
      locks: Object.fromEntries(Object.entries(locks).filter(([name]) => names.has(name))),
    }));
    const withLocks = [...input.policies, ...sharing].filter(
      ({ locks = {} }) => Object.keys(locks).length > 0,
    );
    this.lockPolicies = proposedPolicies(withLocks);
    this.reached = input.since;
  }

  *steps(): Generator<void> {
    for (const moment of yield* momentsOf(this.input)) {
      this.reached = Math.max(this.reached, moment.at);
      yield;
      while (this.locks.endNext(moment.at)) yield;
      this.play(moment);
    }
    this.reached = this.input.until;
    while (this.locks.endNext(Infinity)) yield;
    this.hasFinished = true;
  }

  /** Call it once, when the steps are over or have been cut short. */
  result(): PolicyTrial {
    const { input, tried, hasFinished } = this;
    this.locks.stop();
    const results = this.findings.results();
    return {
      since: isoTime(input.since),
      until: isoTime(Math.min(this.reached, input.until)),
      isPartial: input.isPartial || !hasFinished,
      requests: tried.length,
      covered: this.covered,
      ...results,
      unmatched: input.policies.map(({ name }) => name).filter((name) => !this.matched.has(name)),
      assumptions: trialAssumptions(input, tried, results.totals),
    };
  }

  private play({ step, deployment, isTried }: Moment): void {
    if (step === 'requestedAt') {
      if (isTried) this.request(deployment);
    } else if (step === 'claimedAt') {
      if (this.accepted.has(deployment.id)) this.claim(deployment);
    } else if (step === 'startedAt') {
      this.past.started(deployment);
    } else if (deployment.startedAt !== null) {
      this.past.ended(deployment);
      if (this.accepted.has(deployment.id)) this.end(deployment);
    }
  }

  private request(deployment: DeploymentState): void {
    this.tried.push(deployment);
    const policies = policiesFor(this.policies, deployment);
    for (const { name } of policies) this.matched.add(name);
    if (policies.length === 0) return void this.accepted.set(deployment.id, false);
    this.covered++;

    const { denial, needs = [], passed = [] } = this.check(deployment, policies);
    const { startedBy } = deployment.internal;
    const teams = startedBy === undefined ? undefined : this.input.teamsOf(startedBy);
    // Without its teams, a worker can be judged only by the lists that name none.
    const decidable = policies.filter(
      ({ workers = [] }) => teams || !workers.some((entry) => entry.startsWith('team:')),
    );
    const refusal = denial ?? (startedBy && findWorkerDenial(decidable, startedBy, teams));
    if (refusal) return this.findings.add('refused', deployment, [refusal]);

    this.accepted.set(deployment.id, needs.length > 0);
    const approvals = needs.map(({ policy, count, from }) => ({
      policy,
      rule: 'approvals',
      detail: `It needs ${approvalsFrom(count, from)}.`,
    }));
    this.findings.add('approval', deployment, approvals);
    const detail = `The reason for the override was: ${deployment.override}`;
    this.findings.add(
      'overridden',
      deployment,
      passed.map((cause) => ({ ...cause, detail })),
    );
  }

  /**
   * Teams are often given out together with the first policies. So a caller that had none is counted as refused, and
   * then tried as if it had them, or that one rule would hide all the others.
   */
  private check(deployment: DeploymentState, policies: readonly NamedPolicy[]): Arrival {
    const arrival = this.past.check(deployment, this.policies);
    const { denial } = arrival;
    if (deployment.teams || (denial?.rule !== 'deployers' && denial?.rule !== 'workers')) return arrival;
    const entries = policies.flatMap(({ deployers = [], workers = [] }) => [...deployers, ...workers]);
    const teams = entries.flatMap((entry) => /^team:(.*)/s.exec(entry)?.[1] ?? []);
    const withTeams = this.past.check({ ...deployment, teams }, this.policies);
    if (withTeams.denial?.rule === denial.rule && withTeams.denial.policy === denial.policy) return arrival;
    this.findings.add('refused', deployment, [denial]);
    return withTeams;
  }

  private claim(deployment: DeploymentState): void {
    const { id, claimedAt, endedAt, onConflict } = deployment;
    const readyAt = Date.parse(claimedAt ?? '');
    this.locks.arrive({
      deployment,
      locks: requiredLocks({ policies: this.lockPolicies }, deployment) ?? {},
      readyAt,
      heldMs: Math.max(0, (endedAt ? Date.parse(endedAt) : this.input.until) - readyAt),
      rejects: onConflict === 'reject' && !this.accepted.get(id),
    });
  }

  private end(deployment: DeploymentState): void {
    const rule = holdOptionFor({
      ...deployment,
      locks: requiredLocks({ policies: this.lockPolicies }, deployment),
    });
    if (!rule) return;
    const detail = `It ${statusPhrase(deployment)}, and an admin would have had to release the hold.`;
    const holding = policiesFor(this.policies, deployment).filter((policy) => policy[rule]);
    this.findings.add(
      'hold',
      deployment,
      holding.map(({ name }) => ({ policy: name, rule, detail })),
    );
  }

  private noteBlocked({ deployment }: Claimant, { lock, user }: LockConflict, delayMs?: number): void {
    const { policies } = this;
    const names = ({ locks = {} }: { locks?: LockSet }): boolean => Object.hasOwn(locks, lock);
    const { name: policy = '' } =
      [...policiesFor(policies, deployment), ...policiesFor(policies, user), ...policies.items].find(names) ??
      {};
    const verb = user.status === 'waiting' ? 'was waiting for' : 'had';
    const why = `Deployment ${user.deploymentId} of ${user.project} (${user.environment}) ${verb} the lock ${lock}.`;
    if (delayMs !== undefined)
      return this.findings.add('delayed', deployment, [{ policy, rule: 'locks', detail: why, delayMs }]);
    this.accepted.delete(deployment.id);
    const detail = `${why} With onConflict "queue", this request would have waited.`;
    this.findings.add('refused', deployment, [{ policy, rule: 'locks', detail }]);
  }
}

/** All that happened to the deployments, in order. Within one millisecond, the earlier request goes first. */
function* momentsOf({ deployments, firstTried }: TrialInput): Generator<void, Moment[]> {
  const moments: Moment[] = [];
  for (const [index, deployment] of deployments.entries()) {
    let at = -Infinity;
    for (const step of STEPS) {
      const time = deployment[step];
      // A step of the clock must not put a deployment's own moments out of order.
      if (time)
        moments.push({
          at: (at = Math.max(at, Date.parse(time))),
          step,
          deployment,
          isTried: index >= firstTried,
        });
    }
    yield;
  }
  return moments.sort((left, right) => left.at - right.at);
}
