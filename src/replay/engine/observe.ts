import { activeIn, type DeploymentState } from '../../domain/index.js';
import { type Incident, type IncidentRequest, type Recording, typicalDuration } from '../incident.js';
import type { ReadOptions } from '../logs/reading.js';
import { markOverlaps } from '../overlaps.js';
import { RunRecorder } from './run-recorder.js';

/** What a recording shows, request by request. */
export function observe(recording: Recording, { durationSeconds }: ReadOptions = {}): Incident {
  const { project } = recording;
  const recorder = new RunRecorder();
  const requests: IncidentRequest[] = [];

  const open = recording.environments.flatMap(activeIn);
  for (const deployment of open.sort((left, right) => left.requestedAt.localeCompare(right.requestedAt))) {
    const number = requests.length + 1;
    requests.push({
      number,
      at: Date.parse(deployment.requestedAt),
      project,
      environment: deployment.environment,
      requestId: deployment.requestId,
      deploymentId: deployment.id,
      request: requestOf(deployment),
      carriedOver: true,
      observed: recorder.adopt(deployment, number),
    });
  }
  for (const event of recording.events) {
    if (event.type === 'PublishRequested') {
      const number = requests.length + 1;
      const { deploymentId, arrivedAt, ...request } = event.data;
      requests.push({
        number,
        at: Date.parse(arrivedAt),
        project,
        environment: event.environment,
        requestId: event.requestId,
        deploymentId: deploymentId ?? `request-${number}`,
        request,
        observed: recorder.open(event, number),
      });
    } else if (event.environment !== null) {
      recorder.see(event);
    }
  }
  markOverlaps(requests, (entry) => entry.observed);
  const runs = requests.map((entry) => entry.observed);
  const typicalMs = durationSeconds === undefined ? typicalDuration(runs) : durationSeconds * 1000;
  return { notes: [], assumptions: [], requests, typicalMs, recording };
}

function requestOf(deployment: DeploymentState): IncidentRequest['request'] {
  const { runBy, kind, onConflict, leaseSeconds, version, actor, sequence, counter, rollbackTo } = deployment;
  return {
    runBy,
    kind,
    onConflict,
    leaseSeconds,
    version: version ?? undefined,
    actor: actor ?? undefined,
    sequence: sequence ?? undefined,
    counter: counter ?? undefined,
    rollbackTo: rollbackTo ?? undefined,
  };
}
