import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { LRUCache } from 'lru-cache';
import { loadDeployment } from '../../../projections/deployments/queries.js';
import { ViewRunner } from '../../../projections/runner.js';
import { LIMITS, type LogAnswer, type LogBody } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { type DeploymentState, isHeldWith } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { hashSecret } from '../../runtime/ids.js';
import { hasExpired, unknownToken } from '../access/authenticator.js';
import type { Caller } from '../http/call.js';
import { byDeadline } from '../http/deadline.js';
import { Refusal } from '../http/refusal.js';
import { type DeploymentRef, noSuchDeployment, requireVisible } from '../queries/deployment-ref.js';
import { Reads } from '../shares/reads.js';
import { compress } from './chunks.js';
import { writeChunk } from './log-store.js';
import { type Enqueue, LogWriteQueue } from './log-write-queue.js';
import { LogUpkeep } from './log-upkeep.js';
import { SharedCommit } from './shared-commit.js';

/** Once a deployment has started, only its end matters here, and that leaves minutes. So a copy serves this long. */
const COPY_MS = 30_000;

export class WriteLog extends Command<LogAnswer> {
  constructor(
    readonly caller: Caller,
    readonly target: DeploymentRef,
    readonly body: LogBody,
  ) {
    super();
  }
}

/** It never goes through a project's stream or the connections for commands, so it does not hold up a heartbeat. */
@CommandHandler(WriteLog)
export class WriteLogHandler implements ICommandHandler<WriteLog> {
  private readonly queue = new LogWriteQueue();
  private readonly started = new LRUCache<string, { deployment: DeploymentState; readAt: number }>({
    max: 5000,
  });
  private readonly commit: SharedCommit;
  private readonly upkeep: LogUpkeep;

  constructor(
    private readonly database: Database,
    private readonly views: ViewRunner,
    private readonly reads: Reads,
    private readonly clock: Clock,
  ) {
    this.upkeep = new LogUpkeep(database);
    this.commit = new SharedCommit(database);
  }

  execute({ caller, target, body }: WriteLog): Promise<LogAnswer> {
    const bytes = Buffer.from(body.text);
    return this.queue.admit(caller, bytes.length, async (enqueue) => {
      const deployment = this.copyOf(target) ?? (await this.load(caller, target, enqueue));
      this.requireWriter(caller, target, deployment, hashSecret(body.claimToken));
      const chunk = await compress({ start: body.offset, bytes });
      const answer = await enqueue(() => writeChunk(this.database, target.id, chunk, this.clock.steadyNow()));
      if (!answer) throw noSuchDeployment(target);
      await this.commit.afterWriteOf(target.id);
      await this.upkeep.afterStoring(chunk.gzipped.length);
      return answer;
    });
  }

  private copyOf({ project, id }: DeploymentRef): DeploymentState | undefined {
    const copy = this.started.get(id);
    const serves = copy?.deployment.project === project && this.clock.steadyNow() - copy.readAt < COPY_MS;
    return serves ? copy.deployment : undefined;
  }

  private async load(
    caller: Caller,
    { project, id }: DeploymentRef,
    enqueue: Enqueue,
  ): Promise<DeploymentState | undefined> {
    await byDeadline(this.views.catchUp(), caller.deadline);
    this.reads.refuseIfQuarantined(project);
    const deployment = await enqueue(() => loadDeployment(this.database, project, id));
    if (deployment?.startedAt)
      this.started.set(id, { deployment: { ...deployment, metadata: null }, readAt: this.clock.steadyNow() });
    return deployment;
  }

  private requireWriter(
    caller: Caller,
    target: DeploymentRef,
    deployment: DeploymentState | undefined,
    tokenHash: string,
  ): void {
    const { principal } = caller;
    const now = this.clock.now();
    if (hasExpired(principal, now) && !(deployment && isHeldWith(deployment, principal.name, tokenHash)))
      throw unknownToken();
    const { id, startedAt, endedAt, internal } = requireVisible(caller, target, deployment);
    if (internal.tokenHash !== tokenHash)
      throw new Refusal('claim_lost', `This is not the claim token of deployment ${id}.`);
    if (startedAt === null) {
      const code = endedAt !== null ? 'claim_lost' : 'not_claimed';
      throw new Refusal(code, `Deployment ${id} has not started, so it has no output.`);
    }
    // What a holder prints while it is being stopped is often the part that explains why.
    if (endedAt !== null && now - Date.parse(endedAt) > LIMITS.logMinutesAfterEnd * 60_000) {
      throw new Refusal(
        'claim_lost',
        `Deployment ${id} ended more than ${LIMITS.logMinutesAfterEnd} minutes ago, so its log is closed.`,
      );
    }
  }
}
