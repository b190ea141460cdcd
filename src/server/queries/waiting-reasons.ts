import { Injectable } from '@nestjs/common';
import { loadHolds } from '../../../projections/environments/queries.js';
import type { Deployment } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import {
  type DeploymentState,
  hasEnded,
  publicDeployment,
  withDeadlinesOn,
  withReasonForWaiting,
} from '../../domain/index.js';
import { CurrentConditions } from '../conditions/current-conditions.js';

/** Shows stored deployments with what they wait for at this moment. */
@Injectable()
export class WaitingReasons {
  constructor(
    private readonly database: Database,
    private readonly conditions: CurrentConditions,
  ) {}

  async show(deployments: readonly DeploymentState[]): Promise<Deployment[]> {
    const waiting = deployments.filter(
      (deployment) => deployment.startedAt === null && !hasEnded(deployment),
    );
    if (waiting.length === 0) {
      const clock = this.conditions.get();
      return deployments.map((deployment) => publicDeployment(withDeadlinesOn(clock, deployment)));
    }
    const [environmentOf] = await Promise.all([
      loadHolds(this.database, waiting),
      this.conditions.whenFresh(),
    ]);
    const conditions = this.conditions.get();
    return deployments.map((deployment) =>
      publicDeployment(withReasonForWaiting(deployment, environmentOf(deployment), conditions)),
    );
  }
}
