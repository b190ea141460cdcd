import { Injectable } from '@nestjs/common';
import { loadDeployments } from '../../../projections/deployments/queries.js';
import type { Deployment } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { FairQueue } from '../shares/fair-queue.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { WaitingReasons } from './waiting-reasons.js';

interface Batch {
  readonly ids: string[];
  readonly found: Promise<Map<string, Deployment>>;
}

/** Reads deployments a query at a time, so that thousands of waits which wake together make only a few. */
@Injectable()
export class DeploymentLoader {
  /** Not sent yet, so it will see all that its callers have. */
  private open: Batch | undefined;
  private lastQuery: Promise<unknown> = Promise.resolve();
  /** It bounds a batch, and so how many answers are sent before other requests get a turn. */
  private readonly queue = new FairQueue(SHARED_LIMITS.deploymentLoads);

  constructor(
    private readonly database: Database,
    private readonly waitingReasons: WaitingReasons,
  ) {}

  load(token: string, id: string): Promise<Deployment | undefined> {
    return this.queue.run(token, async () => {
      const batch = (this.open ??= this.newBatch());
      batch.ids.push(id);
      return (await batch.found).get(id);
    });
  }

  private newBatch(): Batch {
    const ids: string[] = [];
    const found = this.lastQuery
      .finally(() => {
        if (this.open?.ids === ids) this.open = undefined;
      })
      .then(() => loadDeployments(this.database, ids))
      .then((states) => this.waitingReasons.show(states))
      .then((deployments) => new Map(deployments.map((deployment) => [deployment.id, deployment])));
    // A failure also fails the batches that queue behind it, which would each take as long to find out.
    const forget = (): void => {
      if (this.lastQuery === found) this.lastQuery = Promise.resolve();
    };
    this.lastQuery = found;
    found.then(forget, forget);
    return { ids, found };
  }
}
