import { deleteProject, environmentKey } from '../../collections/environment-key.js';
import type { EnvironmentRef } from '../../contract/index.js';
import type { AnyEvent, EnvironmentEvent, EventOf } from '../../domain/index.js';
import type { Checker, CheckerFactory, Finding } from '../checker.js';
import { type ClientHistory, policiesKnownOnArrival } from '../client-history.js';
import {
  CONTROL_LAG_MS,
  ENDINGS,
  kindOf,
  type LogEntry,
  type LogState,
  type OpenDeployment,
  steadyTime,
} from '../log-state.js';
import { wrongApproval } from './approvals.js';
import { firstLockOverlap, locksNamedBy, LockUsers } from './lock-users.js';
import { PolicyHistory, type StoredPolicy } from './policy-history.js';
import { TargetHistory } from './target-history.js';
import { admits, type Approver, type Candidate, firstUnmetRule, wrongPromotion } from './unmet-rules.js';

/** What policies have to do with an open deployment. */
interface Notes {
  readonly approvers: Approver[];
  neededApproval?: boolean;
  wasDeclined?: boolean;
  hasExclusiveLock?: boolean;
  wasAskedToStop?: boolean;
  /** In steady time. */
  startedAt?: number;
  /** A rule that its override passed, until the log says so. */
  unrecordedOverride?: string | undefined;
  /** Those of its claim and its start. */
  readonly policies: StoredPolicy[];
}

/** No claim is granted against a policy in force, or against a lock. A log without policies gives it nothing to judge. */
export const policyHolds: CheckerFactory = (state, history) => new PolicyChecker(state, history);

class PolicyChecker implements Checker {
  private readonly policies = new PolicyHistory();
  private readonly locks = new LockUsers(this.policies);
  private readonly targets = new Map<string, TargetHistory>();
  /** By environment, the deployments that a policy keeps on hold. */
  private readonly holds = new Map<string, Set<string>>();
  /** The API tokens that may not override, and the steady time since when. */
  private readonly nonAdmins = new Map<string, number>();
  private readonly notes = new Map<string, Notes>();
  private readonly knownOnArrival: Map<string, number>;

  constructor(
    private readonly state: LogState,
    private readonly history: ClientHistory,
  ) {
    this.knownOnArrival = policiesKnownOnArrival(history.calls);
  }

  event(entry: LogEntry): string | undefined {
    const { event } = entry;
    this.policies.record(event);
    this.locks.record(event);
    if (event.environment === null) return void this.followTokens(event);
    if (event.type === 'PublishRequested') return this.arrival(event);
    if (event.type === 'HoldReleased') {
      this.holds.get(environmentKey(event))?.delete(event.data.deploymentId);
      return void this.locks.remove(event.data.deploymentId);
    }
    const deployment = this.state.subject(entry);
    const notes = deployment && this.notes.get(deployment.id);
    if (!deployment || !notes) return undefined;

    if (event.type === 'PolicyOverridden') notes.unrecordedOverride = undefined;
    if (notes.unrecordedOverride && event.requestId !== deployment.requested.event.requestId)
      return `The override of ${deployment.id} passed ${notes.unrecordedOverride}, and no event says so.`;
    const fault = this.judge(event, deployment, notes);

    const { fence = 0 } =
      event.type === 'DeploymentClaimed' ? event.data : (this.state.environment(entry) ?? {});
    if (this.state.starting(entry)) {
      this.target(event).started(deployment, fence);
      notes.startedAt = steadyTime(event);
    }
    if (ENDINGS[event.type]) this.ending(event, deployment, notes, fence);
    return fault;
  }

  forget(project: string): void {
    deleteProject(this.targets, project);
    deleteProject(this.holds, project);
    this.locks.removeProject(project);
  }

  end(): Finding | undefined {
    return firstLockOverlap(this.history.work);
  }

  private followTokens(event: AnyEvent): void {
    if (event.type === 'TokenRevoked' && !event.data.onlyFor) this.nonAdmins.delete(event.data.name);
    if (event.type === 'TokenCreated' && event.data.role !== 'admin')
      this.nonAdmins.set(event.data.name, steadyTime(event));
  }

  private judge(event: EnvironmentEvent, deployment: OpenDeployment, notes: Notes): string | undefined {
    if (event.type === 'DeploymentClaimed') return this.claim(event, deployment, notes);
    if (event.type === 'DeploymentStarted') return this.start(event, deployment, notes);
    if (event.type === 'CancellationRequested') notes.wasAskedToStop = true;
    if (event.type === 'ApprovalRequested') notes.neededApproval = true;
    if (event.type === 'ApprovalDeclined') notes.wasDeclined = true;
    if (event.type !== 'ApprovalGiven') return undefined;
    const fault = wrongApproval(event, deployment, notes.approvers);
    notes.approvers.push(event.data);
    return fault;
  }

  private arrival(event: EventOf<'PublishRequested'>): string | undefined {
    const { data: request, principal } = event;
    const id = request.deploymentId;
    if (id === null) return undefined;
    const policies = this.applied(event, request);
    if (typeof policies === 'string') return `The request for ${id} ${policies}.`;
    const candidate = this.candidate(event, request, principal, []);
    const hasOverride = request.override !== undefined;
    const unrecordedOverride = hasOverride ? firstUnmetRule(policies, candidate) : undefined;
    this.notes.set(id, { approvers: [], policies: [], unrecordedOverride });

    // The name may have been an admin's a moment ago.
    if (hasOverride && candidate.now - (this.nonAdmins.get(principal) ?? Infinity) > CONTROL_LAG_MS)
      return `${id} has an override from ${principal}, which is no admin.`;
    const promoted = wrongPromotion(candidate);
    return promoted && `${id} promotes ${promoted}.`;
  }

  private claim(
    event: EventOf<'DeploymentClaimed'>,
    deployment: OpenDeployment,
    notes: Notes,
  ): string | undefined {
    const { id, request, requested } = deployment;
    const policies = this.applied(event, request);
    if (typeof policies === 'string') return `The claim of ${id} ${policies}.`;
    notes.policies.push(...policies);

    const candidate = this.candidate(event, request, requested.event.principal, notes.approvers);
    const { project, environment } = event;
    const user = { id, project, environment, kind: request.kind, locks: locksNamedBy(policies) };
    notes.hasExclusiveLock = Object.values(event.data.locks ?? {}).includes('exclusive');
    const { settled } = this.policies;
    const rival = this.locks.add({ ...user, claimedAt: candidate.now, settled }, event.data.lockTicket);
    if (rival) return `${id} got the claim while ${rival}.`;
    if (request.override !== undefined) return undefined;

    const unmet = firstUnmetRule(policies, candidate);
    if (unmet) return `${id} got the claim against ${unmet}.`;
    const [held] = this.holds.get(environmentKey(event)) ?? [];
    if (held) return `${id} got the claim while a policy kept the environment on hold for ${held}.`;
    if (notes.wasDeclined) return `${id} got the claim after it had been declined.`;
    const isOvertaken = notes.neededApproval && this.target(event).latestStartedRequest > requested.revision;
    return isOvertaken
      ? `${id} waited for approval, and got the claim after a later request had started.`
      : undefined;
  }

  private start(
    event: EventOf<'DeploymentStarted'>,
    { id, request }: OpenDeployment,
    notes: Notes,
  ): string | undefined {
    const policies = this.applied(event, request);
    if (typeof policies === 'string') return `The start of ${id} ${policies}.`;
    notes.policies.push(...policies);
    const unmet = policies.find(({ workers }) => !admits(workers, [event.principal], event.data.teams));
    return (
      unmet && `${event.principal} started ${id} against the rule "workers" of the policy "${unmet.name}".`
    );
  }

  private ending(event: EnvironmentEvent, deployment: OpenDeployment, notes: Notes, fence: number): void {
    const { id, status } = deployment;
    this.notes.delete(id);
    if (status === 'running') {
      const succeededAt = event.type === 'DeploymentSucceeded' ? steadyTime(event) : undefined;
      this.target(event).ended(deployment, fence, succeededAt);
    }
    const rule = status === 'running' ? holdRuleFor(event, deployment, notes) : undefined;
    if (!rule || !notes.policies.some((policy) => policy[rule])) return this.locks.remove(id);
    const key = environmentKey(event);
    this.holds.set(key, (this.holds.get(key) ?? new Set<string>()).add(id));
  }

  private applied(
    { project, environment, data }: EventOf<'PublishRequested' | 'DeploymentClaimed' | 'DeploymentStarted'>,
    { kind, deploymentId }: OpenDeployment['request'],
  ): StoredPolicy[] | string {
    const known = this.knownOnArrival.get(deploymentId ?? '');
    return this.policies.applied({ project, environment, kind }, data.policies, known);
  }

  private candidate(
    event: EnvironmentEvent,
    request: OpenDeployment['request'],
    principal: string,
    approvers: readonly Approver[],
  ): Candidate {
    const { project, environment } = event;
    const target = (name: string): TargetHistory => this.target({ project, environment: name });
    return { request, principal, environment, approvers, now: steadyTime(event), target };
  }

  private target(place: EnvironmentRef): TargetHistory {
    const target = this.targets.get(environmentKey(place)) ?? new TargetHistory();
    this.targets.set(environmentKey(place), target);
    return target;
  }
}

/** The field of a policy that makes this end of a running deployment leave a hold. */
function holdRuleFor(
  event: EnvironmentEvent,
  deployment: OpenDeployment,
  { hasExclusiveLock, wasAskedToStop, startedAt = Infinity }: Notes,
): 'holdOnAbandon' | 'holdOnFailure' | undefined {
  if (event.type === 'DeploymentAbandoned')
    return event.data.reason === 'forced' ? undefined : 'holdOnAbandon';
  if (event.type !== 'DeploymentCancelled')
    return event.type === 'DeploymentFailed' ? 'holdOnFailure' : undefined;
  const isInTime = steadyTime(event) - startedAt < 1000 * (deployment.request.maxRunSeconds ?? Infinity);
  const madeWay = wasAskedToStop && isInTime && kindOf(deployment) === 'deploy' && !hasExclusiveLock;
  return madeWay ? undefined : 'holdOnFailure';
}
