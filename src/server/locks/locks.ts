import { Injectable } from '@nestjs/common';
import { loadDeployment } from '../../../projections/deployments/queries.js';
import { ViewRunner } from '../../../projections/runner.js';
import { Database } from '../../database/database.js';
import {
  type Answer,
  isInScope,
  type LockConflict,
  type LockSteps,
  type NeedsLocks,
  type Publish,
  requestWithLocks,
  type Rollback,
} from '../../domain/index.js';
import type { Caller } from '../http/call.js';
import { systemCaller } from '../http/system-caller.js';
import { Projects } from '../publishing/projects.js';
import { LockStream } from './lock-stream.js';
import { lockRefusal } from './refusal.js';

/** Runs the steps of `src/domain/locks/steps.ts` on the store. */
@Injectable()
export class Locks {
  constructor(
    private readonly projects: Projects,
    private readonly stream: LockStream,
    private readonly views: ViewRunner,
    private readonly database: Database,
  ) {}

  /** Goes on with a request that needs locks. If one is busy and the request will not wait, it throws the refusal. */
  async request(
    caller: Caller,
    project: string,
    command: Publish | Rollback,
    needs: NeedsLocks,
  ): Promise<Answer> {
    const { answer, conflict } = await this.run(caller, requestWithLocks(project, command, needs));
    if (answer.kind !== 'refused' || !answer.lock || !conflict) return answer;
    throw await this.explain(caller, conflict);
  }

  /** Only the request itself is the caller's. The other writes concern other projects too, and are Shiplock's own. */
  async run<Result>(caller: Caller, steps: LockSteps<Result>): Promise<Result> {
    let step = steps.next();
    while (!step.done) {
      const write = step.value;
      const system = systemCaller(caller.deadline);
      step = steps.next(
        await (write.stream === 'locks'
          ? this.stream.decide(system, write.command)
          : this.projects.decide(
              write.command.type === 'settleLocks' ? system : caller,
              write.project,
              write.command,
            )),
      );
    }
    return step.value;
  }

  private async explain({ principal }: Caller, { lock, user }: LockConflict): Promise<Error> {
    if (!isInScope(principal, user)) return lockRefusal(lock, user.status);
    await this.views.catchUp();
    const { project, deploymentId } = user;
    const deployment = deploymentId ? await loadDeployment(this.database, project, deploymentId) : undefined;
    return lockRefusal(lock, user.status, user, deployment);
  }
}
