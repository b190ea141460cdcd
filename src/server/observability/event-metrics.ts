import { Injectable } from '@nestjs/common';
import { AbandonReason, type EventType, isRehearsal, RejectionCode, RunBy } from '../../contract/index.js';
import { Projects } from '../publishing/projects.js';
import { Metrics } from './metrics.js';

const ENDINGS = new Map<EventType, string>([
  ['DeploymentSucceeded', 'succeeded'],
  ['DeploymentFailed', 'failed'],
  ['DeploymentCancelled', 'cancelled'],
  ['DeploymentSuperseded', 'superseded'],
  ['DeploymentAbandoned', 'abandoned'],
]);

/** Counts the events that this replica wrote, so a sum over replicas counts each once. Rehearsals set off no alert. */
@Injectable()
export class EventMetrics {
  constructor(projects: Projects, metrics: Metrics) {
    const claims = metrics.counter('shiplock_claims_total', 'Claims granted.', 'run_by', RunBy.options);
    const rejections = metrics.counter(
      'shiplock_rejections_total',
      'Publish requests rejected.',
      'code',
      RejectionCode.options,
    );
    const abandonments = metrics.counter(
      'shiplock_abandonments_total',
      'Deployments abandoned.',
      'reason',
      AbandonReason.options,
    );
    const ended = metrics.counter('shiplock_deployments_ended_total', 'Deployments that ended.', 'status', [
      ...ENDINGS.values(),
    ]);

    projects.onAppended((events) => {
      for (const { type, data, project } of events) {
        if (isRehearsal(project)) continue;
        if (type === 'DeploymentClaimed') claims(data.runBy);
        if (type === 'PublishRejected') rejections(data.code);
        if (type === 'DeploymentAbandoned') abandonments(data.reason);
        const status = ENDINGS.get(type);
        if (status) ended(status);
      }
    });
  }
}
