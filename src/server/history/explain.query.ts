import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import { nearestRequestIds } from '../../../projections/audit/nearest.js';
import { loadDeployment, loadDeployments } from '../../../projections/deployments/queries.js';
import type { ReadScope } from '../../../projections/scope.js';
import {
  type ActiveFreeze,
  type AuditItem,
  type Deployment,
  type DeploymentOutcome,
  type EnvironmentRef,
  type ExplainQuery,
  type Explanation,
  type ExplanationList,
  type Kind,
  type LockSet,
} from '../../contract/index.js';
import { Database } from '../../database/database.js';
import {
  type DeploymentState,
  FREEZE_EVENT_TYPES,
  isInScope,
  requiredLocks,
  SYSTEM_PRINCIPAL,
  withDeadlinesOn,
} from '../../domain/index.js';
import {
  answerTo,
  type BlockerThen,
  buildExplanation,
  lastHeardAt,
  waitsForHolder,
} from '../../replay/explanation.js';
import { type FreezeChange, isFreezeChange, withEnding } from '../../replay/freezes.js';
import { isRollback, type Run } from '../../replay/incident.js';
import { Clock } from '../../runtime/clock.js';
import { failedWhileRunning } from '../../wording/logs.js';
import { Refusal } from '../http/refusal.js';
import { logSize } from '../logs/log-store.js';
import { ListQuery } from '../queries/list.queries.js';
import { HistoryReader } from './history-reader.js';
import { findLockConflict, findLockRequest } from './lock-conflict.js';
import { deniedActionOf, holdOf } from './policy-outcomes.js';

export class Explain extends ListQuery<ExplainQuery, ExplanationList> {}

type Requested = AuditItem<'PublishRequested'> & { project: string; environment: string };

@QueryHandler(Explain)
export class ExplainHandler implements IQueryHandler<Explain> {
  constructor(
    private readonly history: HistoryReader,
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  async execute({ scope, filters }: Explain): Promise<ExplanationList> {
    const { requestId, deploymentId, project, environment, limit = 5 } = filters;
    if (deploymentId) return this.explainDeployment(deploymentId, filters, scope);
    const ids = requestId ? [requestId] : await this.nearest(filters, scope, limit + 1);
    const found: AuditItem[][] = [];
    for (const id of ids.slice(0, limit)) {
      const items = await this.requestBehind({ requestId: id, project, environment }, scope);
      if (items.length > 0) found.push(items);
    }
    if (requestId && found.length === 0) {
      const detail =
        `The log has no request ${requestId} that this token may see. Requests that change nothing are not ` +
        'recorded, such as those answered 400, 401, 403 or rate_limited: the server log has them under this id.';
      throw new Refusal('not_found', detail);
    }
    const items: Explanation[] = [];
    for (const each of found.sort(([left], [right]) => (left?.id ?? 0) - (right?.id ?? 0))) {
      items.push(await this.explain(each, scope));
    }
    const deniedAction = requestId && (await deniedActionOf(this.history, requestId, scope));
    return {
      items: deniedAction ? items.map((item) => ({ ...item, deniedAction })) : items,
      more: ids.length > limit,
    };
  }

  private async explainDeployment(
    id: string,
    { project, environment }: ExplainQuery,
    scope: ReadScope,
  ): Promise<ExplanationList> {
    const [deployment] = await loadDeployments(this.database, [id]);
    const items = deployment
      ? await this.requestBehind({ requestId: deployment.requestId, project, environment }, scope)
      : [];
    if (items.length === 0)
      throw new Refusal('not_found', `The log has no deployment ${id} that this token may see.`);
    return { items: [await this.explain(items, scope)], more: false };
  }

  /** Refusals come first: they are what people ask about. */
  private async nearest(filters: ExplainQuery, scope: ReadScope, limit: number): Promise<string[]> {
    const { project, environment, at, withinSeconds = 900 } = filters;
    const around = {
      project,
      environment,
      at: at ? Date.parse(at) : this.clock.now(),
      withinMs: withinSeconds * 1000,
    };
    const refused = await nearestRequestIds(this.database.searches, 'PublishRejected', around, scope, limit);
    const any = await nearestRequestIds(this.database.searches, 'PublishRequested', around, scope, limit);
    return [...new Set([...refused, ...any])];
  }

  /** The events of a publish request, from the request on. For another command, those of its deployment's request. */
  private async requestBehind(query: ExplainQuery, scope: ReadScope): Promise<AuditItem[]> {
    const items: AuditItem[] = [];
    for await (const page of this.history.audit(query, scope)) items.push(...page);
    const first = items.findIndex((item) => item.type === 'PublishRequested');
    if (first >= 0) return items.slice(first);
    const { project, deploymentId } =
      items.find((item) => item.principal !== SYSTEM_PRINCIPAL) ?? items[0] ?? {};
    const deployment =
      project && deploymentId ? await loadDeployment(this.database, project, deploymentId) : undefined;
    if (!deployment || deployment.requestId === query.requestId) return [];
    return this.requestBehind({ requestId: deployment.requestId }, scope);
  }

  private async explain(items: AuditItem[], scope: ReadScope): Promise<Explanation> {
    const requested = items[0] as Requested;
    const { project, data: request } = requested;
    const load = async (id?: string | null): Promise<DeploymentState | undefined> =>
      id ? loadDeployment(this.database, project, id) : undefined;
    const { run, blocker = waitsForHolder(run, items) ? await this.waitedFor(requested) : undefined } =
      answerTo(requested, items);
    const [own, inTheWay] = await Promise.all([load(request.deploymentId), load(blocker?.deploymentId)]);
    if (blocker) run.blocker = { ...blocker, heardAt: lastHeardAt(blocker, inTheWay?.leaseSeconds) };
    const ending = run.freeze && (await this.findEnding(requested, run.freeze));
    if (ending) run.freeze = ending.freeze;
    if (own) Object.assign(run, { approval: own.approval, denial: own.denial, locks: own.locks });
    const byLock = blocker ? undefined : await this.lockInTheWay(requested, run, scope, own);
    const explanation = buildExplanation({ ...requested, at: Date.parse(request.arrivedAt), request }, run, {
      deployment: own ? { ...(await this.outcomeWithLog(own)), hold: await holdOf(this.history, own) } : null,
      blocker: inTheWay && { outcome: outcomeOf(inTheWay), leaseSeconds: inTheWay.leaseSeconds },
      freezeChanges: ending?.changes ?? [],
      now: this.clock.now(),
    });
    return { ...explanation, ...byLock };
  }

  /** The lock that a request was refused for or had to wait for, and who had it, if the reader may know that. */
  private async lockInTheWay(
    { id, project, environment, data }: Requested,
    { busyLock, answer, locks, approval }: Run,
    scope: ReadScope,
    own: Deployment | undefined,
  ): Promise<Partial<Explanation> | undefined> {
    if (!data.policies || (!busyLock && answer !== 202)) return undefined;
    const wanted =
      locks ?? (await this.locksAskedOf({ project, environment, kind: data.kind }, data.arrivedAt));
    const asked = busyLock ? { [busyLock]: wanted?.[busyLock] ?? 'exclusive' } : wanted;
    // A request asks for its locks only once it is approved.
    const askedAt = asked && approval ? own && (await findLockRequest(this.history, own, id)) : id;
    if (!asked || !askedAt) return undefined;
    const applicant = { project, environment, locks: asked };
    const conflict = await findLockConflict(this.database.searches, applicant, askedAt);
    if (!conflict) return undefined;
    const { lock, user } = conflict;
    const other =
      isInScope(scope, user) && (await loadDeployment(this.database, user.project, user.deploymentId ?? ''));
    if (!other) return { busyLock: lock };
    const statusThen =
      user.status === 'kept' ? other.status : user.status === 'waiting' ? 'queued' : 'running';
    const where = { project: other.project, environment: other.environment };
    return {
      busyLock: lock,
      blockedBy: {
        ...outcomeOf(other),
        hold: await holdOf(this.history, other),
        ...where,
        statusThen,
        lastHeartbeatAt: null,
        heartbeating: null,
      },
    };
  }

  /** By the policies of the request's own time. */
  private async locksAskedOf(
    place: EnvironmentRef & { kind: Kind },
    at: string,
  ): Promise<LockSet | undefined> {
    const restrictions = await this.history.restrictionsAt(
      place,
      Date.parse(at) + 1,
      await this.history.clockHistory(),
    );
    return requiredLocks(restrictions, place);
  }

  private async outcomeWithLog(deployment: Deployment): Promise<NonNullable<Explanation['deployment']>> {
    if (!failedWhileRunning(deployment)) return outcomeOf(deployment);
    const hasLog = (await logSize(this.database, deployment.id)) !== null;
    return { ...outcomeOf(deployment), progress: deployment.progress, hasLog };
  }

  private async waitedFor({
    id,
    project,
    environment,
    revision,
  }: Requested): Promise<BlockerThen | undefined> {
    const { holder } = (await this.history.environmentAt({ project, environment }, revision)) ?? {};
    if (!holder) return undefined;
    const clockShiftMs = (await this.history.clockHistory()).shiftAt(id);
    return { ...withDeadlinesOn({ clockShiftMs }, holder), deploymentId: holder.id };
  }

  /** The page of later changes in which the freeze was lifted, if any, and the freeze as it stood before them. */
  private async findEnding(
    { id, project, environment, data }: Requested,
    freeze: ActiveFreeze,
  ): Promise<{ freeze: ActiveFreeze; changes: FreezeChange[] }> {
    // The position in the log says what came later. The time may not, if the clock has been stepped.
    const cursor = String(id);
    const later = freeze.deploymentId
      ? this.history.audit({ cursor, project, environment, type: ['HoldReleased'] })
      : this.history.audit({ cursor, type: [...FREEZE_EVENT_TYPES] });
    const request = { project, environment, isRollback: isRollback(data) };
    for await (const page of later) {
      const changes = page.filter((item) => isFreezeChange(item));
      const { until, liftedBy } = withEnding(freeze, request, changes, this.clock.now())!;
      if (liftedBy !== null) return { freeze, changes };
      freeze = { ...freeze, until };
    }
    return { freeze, changes: [] };
  }
}

function outcomeOf(deployment: Deployment): DeploymentOutcome {
  const { id, version, actor, principal, verified, status, reason, error, startedAt, endedAt } = deployment;
  return { deploymentId: id, version, actor, principal, verified, status, reason, error, startedAt, endedAt };
}
