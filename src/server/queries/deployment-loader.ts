import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { loadDeployments } from '../../../projections/deployments/queries.js';
import type { Deployment } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { byDeadline, newDeadline } from '../http/deadline.js';
import { FairQueue } from '../shares/fair-queue.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { WaitingReasons } from './waiting-reasons.js';

/** Reads deployments a query at a time, so that thousands of waits which wake together make only a few. */
@Injectable()
export class DeploymentLoader {
  private lastQuery: Promise<unknown> = Promise.resolve();
  private readonly loader = new DataLoader((ids: readonly string[]) => (this.lastQuery = this.query(ids)), {
    cache: false,
    batchScheduleFn: (dispatch) => void this.lastQuery.then(dispatch, dispatch),
  });
  /** It bounds a batch, and so how many answers are sent before other requests get a turn. */
  private readonly queue = new FairQueue(SHARED_LIMITS.deploymentLoads);

  constructor(
    private readonly database: Database,
    private readonly waitingReasons: WaitingReasons,
  ) {}

  load(token: string, id: string): Promise<Deployment | undefined> {
    return this.queue.run(token, () => byDeadline(this.loader.load(id), newDeadline()));
  }

  private async query(ids: readonly string[]): Promise<(Deployment | undefined)[]> {
    const deployments = await this.waitingReasons.show(await loadDeployments(this.database, ids));
    const byId = new Map(deployments.map((deployment) => [deployment.id, deployment]));
    return ids.map((id) => byId.get(id));
  }
}
