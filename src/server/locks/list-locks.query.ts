import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { loadDeployments } from '../../../projections/deployments/queries.js';
import { LIMITS, type Lock, type LockEntry, type LockList, type LockMode } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import {
  type DeploymentState,
  isInScope,
  type LockUser,
  lockUsers,
  reachesInto,
  type Scope,
} from '../../domain/index.js';
import { who } from '../../wording/index.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import type { Caller } from '../http/call.js';
import { systemCaller } from '../http/system-caller.js';
import { Reads } from '../shares/reads.js';
import { LockStream } from './lock-stream.js';
import { LockWatch } from './lock-watch.js';

export class ListLocks extends Query<LockList> {
  constructor(readonly caller: Caller) {
    super();
  }
}

/** A caller sees the locks that concern its scope, with everyone who has or awaits them. Only its own are named. */
@QueryHandler(ListLocks)
export class ListLocksHandler implements IQueryHandler<ListLocks> {
  constructor(
    private readonly stream: LockStream,
    private readonly watch: LockWatch,
    private readonly conditions: CurrentConditions,
    private readonly reads: Reads,
    private readonly database: Database,
  ) {}

  async execute({ caller }: ListLocks): Promise<LockList> {
    const scope = caller.principal;
    await this.watch.whenSettled();
    const { state } = await this.stream.decide(systemCaller(caller.deadline), { type: 'advance' });
    const users = lockUsers(state, this.stream.unticketed);
    const own = users.filter((user) => isInScope(scope, user));
    const deployments = await this.reads.run(caller, undefined, () => this.deploymentsOf(own));

    const names = [...this.namedByPolicies(scope), ...own.flatMap(({ locks }) => Object.keys(locks))].sort();
    const locks = new Map<string, Lock>(names.map((name) => [name, { name, holders: [], waiters: [] }]));
    for (const user of users) {
      for (const [name, mode] of Object.entries(user.locks)) {
        const entries = locks.get(name)?.[user.status === 'waiting' ? 'waiters' : 'holders'];
        entries?.push(entryOf(user, mode, scope, deployments.get(user.deploymentId)));
      }
    }
    return { items: [...locks.values()] };
  }

  private namedByPolicies(scope: Scope): string[] {
    return (this.conditions.get().policies?.items ?? [])
      .filter((policy) => reachesInto(scope, policy))
      .flatMap(({ locks = {} }) => Object.keys(locks));
  }

  /** Holders arrived first, so it is the last waiters that go without a version and an actor. */
  private async deploymentsOf(users: readonly LockUser[]): Promise<Map<string | null, DeploymentState>> {
    const ids = users.flatMap(({ deploymentId }) => deploymentId ?? []).slice(0, LIMITS.pageSize);
    const deployments = await loadDeployments(this.database.searches, ids);
    return new Map(deployments.map((deployment) => [deployment.id, deployment]));
  }
}

function entryOf(user: LockUser, mode: LockMode, scope: Scope, deployment?: DeploymentState): LockEntry {
  const { status, since, until = null } = user;
  const shown = isInScope(scope, user) ? user : undefined;
  return {
    mode,
    status,
    since,
    until,
    project: shown?.project ?? null,
    environment: shown?.environment ?? null,
    deploymentId: shown?.deploymentId ?? null,
    version: deployment?.version ?? null,
    by: deployment ? who(deployment) : null,
  };
}
