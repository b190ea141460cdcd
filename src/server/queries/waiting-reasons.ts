import { Injectable } from '@nestjs/common';
import { readableEnvironments } from '../../../projections/environments/named.js';
import { loadHolds } from '../../../projections/environments/queries.js';
import { environmentKey } from '../../collections/environment-key.js';
import type { Deployment } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import {
  type DeploymentState,
  hasEnded,
  publicDeployment,
  requiredLocks,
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
    const [holdsOf] = await Promise.all([loadHolds(this.database, waiting), this.conditions.whenFresh()]);
    const conditions = this.conditions.get();
    // Only the waiter whose turn it is waits for locks, so that takes the whole environment.
    const needingLocks = waiting.filter(
      (each) => each.status === 'queued' && requiredLocks(conditions, each),
    );
    const whole = await readableEnvironments(this.database, needingLocks);
    return deployments.map((deployment) => {
      const environment = whole.get(environmentKey(deployment)) ?? holdsOf(deployment);
      return publicDeployment(withReasonForWaiting(deployment, environment, conditions));
    });
  }
}
