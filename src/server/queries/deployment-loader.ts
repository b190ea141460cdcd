import { Injectable } from '@nestjs/common';
import { loadDeployments } from '../../../projections/deployments/queries.js';
import { Database } from '../../database/database.js';
import type { DeploymentState } from '../../domain/index.js';

/** Also how many answers are sent before other requests get a turn. */
const MOST_PER_QUERY = 200;

interface Batch {
  readonly ids: string[];
  readonly found: Promise<Map<string, DeploymentState>>;
}

/** Reads deployments a query at a time, so that thousands of waits which wake together make only a few. */
@Injectable()
export class DeploymentLoader {
  /** Not sent yet, so it will see all that its callers have. */
  private open: Batch | undefined;
  private lastQuery: Promise<unknown> = Promise.resolve();

  constructor(private readonly database: Database) {}

  async load(id: string): Promise<DeploymentState | undefined> {
    if (!this.open || this.open.ids.length >= MOST_PER_QUERY) this.open = this.newBatch();
    this.open.ids.push(id);
    return (await this.open.found).get(id);
  }

  private newBatch(): Batch {
    const ids: string[] = [];
    const found = this.lastQuery
      .finally(() => {
        if (this.open?.ids === ids) this.open = undefined;
      })
      .then(() => loadDeployments(this.database, ids))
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
