import { Injectable } from '@nestjs/common';
import { REHEARSAL_PREFIX, RunBy } from '../../contract/index.js';
import { Projects } from '../publishing/projects.js';
import { Metrics } from './metrics.js';

const OUTCOMES = {
  DeploymentSucceeded: 'succeeded',
  DeploymentFailed: 'failed',
  DeploymentCancelled: 'cancelled',
  DeploymentSuperseded: 'superseded',
} as const;

/** Counts the events that this replica wrote, so a sum over replicas counts each once. Rehearsals set off no alert. */
@Injectable()
export class EventMetrics {
  constructor(projects: Projects, metrics: Metrics) {
    const claims = metrics.tally('shiplock_claims_total', 'Claims granted.', 'run_by', RunBy.options);
    const rejections = metrics.tally('shiplock_rejections_total', 'Publish requests rejected.', 'code', [
      'publish_in_progress',
      'slug_taken',
      'outdated',
      'environment_frozen',
      'queue_full',
    ]);
    const abandonments = metrics.tally('shiplock_abandonments_total', 'Deployments abandoned.', 'reason', [
      'silent',
      'never_started',
      'forced',
    ]);
    const ended = metrics.tally('shiplock_deployments_ended_total', 'Deployments that ended.', 'status', [
      ...Object.values(OUTCOMES),
      'abandoned',
    ]);

    projects.onAppended((events) => {
      for (const event of events) {
        if (event.project.startsWith(REHEARSAL_PREFIX)) continue;
        switch (event.type) {
          case 'DeploymentClaimed':
            claims[event.data.runBy]++;
            break;
          case 'PublishRejected':
            rejections[event.data.code]++;
            break;
          case 'DeploymentAbandoned':
            abandonments[event.data.reason]++;
            ended.abandoned++;
            break;
          case 'DeploymentSucceeded':
          case 'DeploymentFailed':
          case 'DeploymentCancelled':
          case 'DeploymentSuperseded':
            ended[OUTCOMES[event.type]]++;
            break;
          default:
        }
      }
    });
  }
}
