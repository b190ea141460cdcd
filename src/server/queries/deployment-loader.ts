import { Injectable } from '@nestjs/common';
import { loadDeployments } from '../../../projections/deployments/queries.js';
import type { Deployment } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { serialLoader } from '../../runtime/serial-loader.js';
import { byDeadline, newDeadline } from '../http/deadline.js';
import { FairQueue } from '../shares/fair-queue.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { WaitingReasons } from './waiting-reasons.js';

/** Reads deployments a query at a time, so that thousands of waits which wake together make only a few. */
@Injectable()
export class DeploymentLoader {
  private readonly loadInBatch = serialLoader(
    async (ids) => this.waitingReasons.show(await loadDeployments(this.database, ids)),
    ({ id }) => id,
  );
  /** It bounds a batch, and so how many answers are sent before other requests get a turn. */
  private readonly queue = new FairQueue(SHARED_LIMITS.deploymentLoads);

  constructor(
    private readonly database: Database,
    private readonly waitingReasons: WaitingReasons,
  ) {}

  load(token: string, id: string): Promise<Deployment | undefined> {
    return this.queue.run(token, () => byDeadline(this.loadInBatch(id), newDeadline()));
  }
}
