import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { nearestRequestIds } from '../../../projections/audit/nearest.js';
import { loadDeployment, loadDeployments } from '../../../projections/deployments/queries.js';
import type { ReadScope } from '../../../projections/scope.js';
import {
  type ActiveFreeze,
  type AuditItem,
  type Blocker,
  type Deployment,
  type DeploymentOutcome,
  ERRORS,
  type ExplainQuery,
  type Explanation,
  type ExplanationList,
} from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { SYSTEM_PRINCIPAL, withDeadlinesOn } from '../../domain/index.js';
import { type FreezeChange, withEnding } from '../../replay/freezes.js';
import { FREEZE_EVENT_TYPES, isRollback } from '../../replay/incident.js';
import { timeOrNull, wasHeartbeating } from '../../replay/report/explain.js';
import { Clock } from '../../runtime/clock.js';
import { Refusal } from '../http/refusal.js';
import { HistoryReader } from './history-reader.js';

export class Explain extends Query<ExplanationList> {
  constructor(
    readonly scope: ReadScope,
    readonly filters: ExplainQuery,
  ) {
    super();
  }
}

type Requested = AuditItem<'PublishRequested'> & { project: string; environment: string };
/** With only its id, it had ended before the request came. */
type BlockerThen = Pick<Blocker, 'deploymentId'> & Partial<Blocker>;

@QueryHandler(Explain)
export class ExplainHandler implements IQueryHandler<Explain> {
  constructor(
    private readonly past: HistoryReader,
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
      items.push(await this.explain(each));
    }
    return { items, more: ids.length > limit };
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
    return { items: [await this.explain(items)], more: false };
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
    const items = await this.past.audit(query, scope);
    const first = items.findIndex((item) => item.type === 'PublishRequested');
    if (first >= 0) return items.slice(first);
    const { project, deploymentId } =
      items.find((item) => item.principal !== SYSTEM_PRINCIPAL) ?? items[0] ?? {};
    const deployment =
      project && deploymentId ? await loadDeployment(this.database, project, deploymentId) : undefined;
    if (!deployment || deployment.requestId === query.requestId) return [];
    return this.requestBehind({ requestId: deployment.requestId }, scope);
  }

  private async explain([first, outcome, ...rest]: AuditItem[]): Promise<Explanation> {
    const requested = first as Requested;
    const { requestId, project, environment, principal, data } = requested;
    const rejection = outcome?.type === 'PublishRejected' ? outcome.data : undefined;
    const granted = [outcome, ...rest].some(
      (item) => item?.type === 'DeploymentClaimed' && item.deploymentId === data.deploymentId,
    );
    const blocker = rejection
      ? (rejection.blockedBy ?? rejection.outdated)
      : granted
        ? undefined
        : await this.waitedFor(requested);
    const own = data.deploymentId
      ? await loadDeployment(this.database, project, data.deploymentId)
      : undefined;
    return {
      requestId,
      at: data.arrivedAt,
      project,
      environment,
      version: data.version ?? null,
      actor: data.actor ?? null,
      principal,
      status: rejection ? ERRORS[rejection.code].status : granted ? 201 : 202,
      code: rejection?.code ?? (granted ? 'granted' : 'queued'),
      deployment: own ? fateOf(own) : null,
      blockedBy: blocker ? await this.followUp(blocker, requested) : null,
      outdated: rejection?.outdated ?? null,
      freeze: rejection?.freeze ? await this.withEnding(rejection.freeze, requested) : null,
    };
  }

  private async waitedFor({
    id,
    project,
    environment,
    revision,
  }: Requested): Promise<BlockerThen | undefined> {
    const { holder } = (await this.past.environmentAt({ project, environment }, revision)) ?? {};
    if (!holder) return undefined;
    const clockShiftMs = (await this.past.clockHistory()).shiftAt(id);
    return { ...withDeadlinesOn({ clockShiftMs }, holder), deploymentId: holder.id };
  }

  private async followUp(
    blocker: BlockerThen,
    { project, at }: Requested,
  ): Promise<Explanation['blockedBy']> {
    const { deploymentId, status, lastHeartbeatAt, expiresAt } = blocker;
    const deployment = await loadDeployment(this.database, project, deploymentId);
    if (!deployment) return null;
    // The end of the lease is by the clock of the request. The last heartbeat may be from before a step of it.
    const heardAt =
      lastHeartbeatAt && expiresAt ? Date.parse(expiresAt) - 1000 * deployment.leaseSeconds : undefined;
    const heartbeating = wasHeartbeating(heardAt, Date.parse(at), deployment.leaseSeconds);
    return {
      ...fateOf(deployment),
      statusThen: status ?? deployment.status,
      lastHeartbeatAt: timeOrNull(heardAt),
      heartbeating,
    };
  }

  private async withEnding(freeze: ActiveFreeze, requested: Requested): Promise<Explanation['freeze']> {
    const { id, project, environment, data } = requested;
    // The place in the log says what came later. The time may not, if the clock has been stepped.
    const cursor = String(id);
    const later = freeze.deploymentId
      ? await this.past.audit({ cursor, project, environment, type: ['HoldReleased'] })
      : await this.past.audit({ cursor, type: [...FREEZE_EVENT_TYPES] });
    const request = { project, environment, isRollback: isRollback(data) };
    return withEnding(freeze, request, later as unknown as FreezeChange[], this.clock.now());
  }
}

function fateOf({
  id,
  version,
  actor,
  status,
  reason,
  error,
  startedAt,
  endedAt,
}: Deployment): DeploymentOutcome {
  return { deploymentId: id, version, actor, status, reason, error, startedAt, endedAt };
}
