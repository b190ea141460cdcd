import { activeIn, type DeploymentState } from '../../domain/index.js';
import {
  type Incident,
  type IncidentRequest,
  type Recording,
  type Run,
  typicalDuration,
} from '../incident.js';
import type { ReadOptions } from '../logs/reading.js';
import { markOverlaps } from '../overlaps.js';
import { recordedDecisions } from './recorded-decisions.js';
import { RunRecorder } from './run-recorder.js';

/** What a recording shows, request by request. */
export function observe(recording: Recording, { durationSeconds }: ReadOptions = {}): Incident {
  const { project } = recording;
  const recorder = new RunRecorder();
  const arrivals: Omit<IncidentRequest, 'observed'>[] = [];

  const open = recording.environments.flatMap(activeIn);
  for (const deployment of open.sort((left, right) => left.requestedAt.localeCompare(right.requestedAt))) {
    const { id: deploymentId, environment, requestId, requestedAt, principal } = deployment;
    const [number, at, request] = [arrivals.length + 1, Date.parse(requestedAt), requestOf(deployment)];
    arrivals.push({
      number,
      at,
      project,
      environment,
      requestId,
      deploymentId,
      principal,
      request,
      carriedOver: true,
    });
    recorder.adopt(deployment, number);
  }
  for (const { events } of recordedDecisions(recording)) {
    recorder.record(
      events,
      ({ environment, requestId, principal, data: { deploymentId: id, arrivedAt, ...request } }) => {
        const [number, at] = [arrivals.length + 1, Date.parse(arrivedAt)];
        const deploymentId = id ?? `request-${number}`;
        arrivals.push({ number, at, project, environment, requestId, deploymentId, principal, request });
        return number;
      },
    );
  }
  const requests = arrivals.map((entry) => ({ ...entry, observed: recorder.runs.get(entry.number) as Run }));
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
    verified: deployment.verified,
    sequence: sequence ?? undefined,
    counter: counter ?? undefined,
    rollbackTo: rollbackTo ?? undefined,
  };
}
