import type { DeploymentState } from '../../domain/index.js';
import { type Attempt, type Incident, type Recording, typicalDuration } from '../incident.js';
import { markOverlaps } from '../replay/overlaps.js';
import { RunRecorder } from '../replay/run-recorder.js';
import { isIncidentFile, readIncidentFile } from './incident-file.js';
import { InputError } from './input-error.js';
import { checkSize } from './limits.js';
import { readLogRows } from './log-rows.js';
import type { ReadOptions } from './reading.js';

/** Reads an export, or rows of another system's log. Throws an `InputError` that names the line and the cause. */
export function readIncident(input: string, options: ReadOptions = {}): Incident {
  checkSize(input.length);
  const text = input.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  if (!isIncidentFile(text)) return readLogRows(text, options);
  if (options.project || Object.keys({ ...options.columns, ...options.outcomes }).length > 0)
    throw new InputError('This is an export. It has no columns, status words or project to choose.');
  return observe(readIncidentFile(text), options);
}

/** What a recording shows, request by request. */
export function observe(recording: Recording, { durationSeconds }: ReadOptions = {}): Incident {
  const { project } = recording;
  const recorder = new RunRecorder();
  const attempts: Attempt[] = [];

  const open = recording.environments.flatMap(({ holder, queue }) => (holder ? [holder, ...queue] : queue));
  for (const deployment of open.sort((left, right) => left.requestedAt.localeCompare(right.requestedAt))) {
    const number = attempts.length + 1;
    attempts.push({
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
      const number = attempts.length + 1;
      const { deploymentId, arrivedAt, ...request } = event.data;
      attempts.push({
        number,
        at: Date.parse(arrivedAt),
        project,
        environment: event.environment,
        requestId: event.requestId,
        deploymentId: deploymentId ?? `request-${number}`,
        request,
        observed: recorder.open(event, number),
      });
    } else if (event.environment) {
      recorder.see(event);
    }
  }
  markOverlaps(attempts, (attempt) => attempt.observed);
  const runs = attempts.map((attempt) => attempt.observed);
  const typicalMs = durationSeconds === undefined ? typicalDuration(runs) : durationSeconds * 1000;
  return { notes: [], assumptions: [], attempts, typicalMs, recording };
}

function requestOf(deployment: DeploymentState): Attempt['request'] {
  const { runBy, kind, onConflict, leaseSeconds, version, actor, sequence } = deployment;
  return {
    runBy,
    kind,
    onConflict,
    leaseSeconds,
    version: version ?? undefined,
    actor: actor ?? undefined,
    sequence: sequence ?? undefined,
  };
}
