import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { loadDeployment } from '../../../projections/deployments/queries.js';
import type { LogPage, LogQuery, LogSize } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { type DeploymentState, hasEnded } from '../../domain/index.js';
import type { Caller } from '../http/call.js';
import { newDeadline } from '../http/deadline.js';
import { DeploymentChanges } from '../queries/deployment-changes.js';
import { type DeploymentRef, requireVisible } from '../queries/deployment-ref.js';
import { Reads } from '../shares/reads.js';
import { joinChunks, readChunks } from './chunks.js';
import { LogGrowth } from './log-growth.js';
import { logSize } from './log-store.js';

const MAY_BE_CUT_SHORT = '\n[… the holder went silent, so the end of this log may be missing …]\n';

export class ReadLog extends Query<LogPage> {
  constructor(
    readonly caller: Caller,
    readonly target: DeploymentRef,
    readonly query: LogQuery,
    /** Ends a wait early. */
    readonly signal: AbortSignal,
  ) {
    super();
  }
}

@QueryHandler(ReadLog)
export class ReadLogHandler implements IQueryHandler<ReadLog> {
  constructor(
    private readonly database: Database,
    private readonly reads: Reads,
    private readonly changes: DeploymentChanges,
    private readonly growth: LogGrowth,
  ) {}

  execute({ caller, target, query, signal }: ReadLog): Promise<LogPage> {
    if (!query.wait) return this.read(caller, target, query);
    const waitUntil = performance.now() + query.wait * 1000;
    return this.changes.watch(caller.principal.name, target.id, async (changed) => {
      let page = await this.read(caller, target, query);
      while (!page.text && !page.ended && performance.now() < waitUntil) {
        const follower = { deploymentId: target.id, offset: page.next };
        await this.growth.wait(follower, changed, Math.ceil(waitUntil - performance.now()), signal);
        if (signal.aborted) break;
        page = await this.read({ ...caller, deadline: newDeadline() }, target, { offset: page.next });
      }
      return page;
    });
  }

  private read(caller: Caller, target: DeploymentRef, { offset = 0, tail }: LogQuery): Promise<LogPage> {
    return this.reads.run(caller, target.project, async () => {
      // The deployment comes first: its last lines are stored before it ends, so `ended` never cuts them off.
      const deployment = await loadInScope(this.database, caller, target);
      const size = await logSize(this.database, target.id);
      const written = size ?? 0;
      const from = tail === undefined ? offset : Math.max(written - tail, 0);
      const chunks = from < written ? await readChunks(this.database.searches, target.id, from, written) : [];
      const { text, next } = joinChunks(chunks, from);
      const ended = hasEnded(deployment) && next >= written;
      // A holder sends its last lines before its result, even a late one.
      const { status, reason, lateResult } = deployment;
      const isInDoubt =
        ended && size !== null && status === 'abandoned' && reason === 'silent' && !lateResult;
      return { text: isInDoubt ? text + MAY_BE_CUT_SHORT : text, next, ended, size };
    });
  }
}

export class GetLogSize extends Query<LogSize> {
  constructor(
    readonly caller: Caller,
    readonly target: DeploymentRef,
  ) {
    super();
  }
}

@QueryHandler(GetLogSize)
export class GetLogSizeHandler implements IQueryHandler<GetLogSize> {
  constructor(
    private readonly database: Database,
    private readonly reads: Reads,
  ) {}

  execute({ caller, target }: GetLogSize): Promise<LogSize> {
    return this.reads.run(caller, target.project, async () => {
      await loadInScope(this.database, caller, target);
      return { size: await logSize(this.database, target.id) };
    });
  }
}

async function loadInScope(
  database: Database,
  caller: Caller,
  target: DeploymentRef,
): Promise<DeploymentState> {
  return requireVisible(caller, target, await loadDeployment(database, target.project, target.id));
}
