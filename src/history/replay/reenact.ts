import { stringify } from 'safe-stable-stringify';
import type { Command, EnvironmentEvent, ProjectEvent } from '../../domain/index.js';
import type { Attempt, Recording, Run } from '../incident.js';
import { type RecordedDecision, recordedDecisions } from './recorded-decisions.js';
import { asCommand, type Recollection, TOKEN_HASH as tokenHash, VirtualProject } from './virtual-project.js';

/** A command that the rules decide otherwise than the export records. */
export interface Difference {
  readonly at: number;
  readonly environment: string;
  readonly requestId: string;
  /** The first event that differs, as its type and data. */
  readonly recorded: string;
  readonly replayed: string;
}

/** Gives the rules every recorded command again, at its recorded time, and compares the events. */
export function reenact(
  recording: Recording,
  attempts: readonly Attempt[],
  runs: Map<number, Run>,
  onRequest: () => void,
): Difference[] {
  const project = new VirtualProject(recording.project, recording.environments, attempts, runs);
  const requests = attempts.filter((attempt) => !attempt.carriedOver).values();
  const differences: Difference[] = [];
  for (const recorded of recordedDecisions(recording)) {
    const { cause, conditions, events } = recorded;
    const attempt = cause?.type === 'PublishRequested' ? (requests.next().value as Attempt) : undefined;
    if (attempt) onRequest();
    const outcomes = (attempt ? [asCommand(attempt)] : possibleCommands(recorded)).map(
      ([command, recollection]) => {
        const decision = project.consider(command, conditions, recollection);
        return { decision, difference: firstDifference(events, decision.events) };
      },
    );
    const outcome = outcomes.find(({ difference }) => !difference) ?? outcomes[0];
    const [{ environment, requestId }] = events as [EnvironmentEvent];
    if (outcome) project.commit(outcome.decision, attempt?.number);
    if (outcome?.difference)
      differences.push({ at: conditions.now, environment, requestId, ...outcome.difference });
  }
  return differences;
}

/** The commands that could have left these events, the likeliest first. */
function possibleCommands({ cause, events }: RecordedDecision): [Command, Recollection?][] {
  const [{ environment }] = events as [EnvironmentEvent];
  const command = cause && commandBehind(cause);
  if (command) {
    const kind = cause.type === 'LateResultReported' ? cause.data.kind : 'deploy';
    return [[command, { environment, status: 'abandoned', kind }]];
  }
  // A waiter's heartbeat leaves no event of its own when it is the occasion on which that waiter is outdated.
  const heartbeats = events.flatMap(({ type, data }): [Command][] =>
    type === 'DeploymentSuperseded'
      ? [[{ type: 'heartbeat', deploymentId: data.deploymentId, tokenHash }]]
      : [],
  );
  return [[{ type: 'advance', environment }], ...heartbeats];
}

function commandBehind({ type, data }: EnvironmentEvent): Command | undefined {
  switch (type) {
    case 'DeploymentStarted':
      return { ...data, type: 'start', tokenHash };
    case 'DeploymentHeartbeat':
      return { ...data, type: 'heartbeat', tokenHash };
    case 'DeploymentSucceeded':
      return { ...data, type: 'complete', outcome: 'succeeded', tokenHash };
    case 'DeploymentFailed':
      return { ...data, type: 'complete', outcome: 'failed', tokenHash };
    case 'LateResultReported':
      return { ...data, type: 'complete', tokenHash };
    case 'DeploymentCancelled':
      return data.reason === undefined
        ? { ...data, type: 'complete', outcome: 'cancelled', tokenHash }
        : { ...data, type: 'cancel', reason: data.reason };
    case 'CancellationRequested':
      return { ...data, type: 'cancel' };
    case 'DeploymentAbandoned':
    case 'HoldReleased':
      return { ...data, type: 'forceRelease', reason: data.note ?? '' };
    default:
      return undefined;
  }
}

function firstDifference(
  recordedEvents: readonly ProjectEvent[],
  replayedEvents: readonly ProjectEvent[],
): Pick<Difference, 'recorded' | 'replayed'> | undefined {
  const describe = (event?: ProjectEvent): string => {
    // Whether a request was accepted shows better in the outcome that follows it.
    if (event?.type === 'PublishRequested') return event.type;
    return event ? `${event.type} ${stringify(event.data)}` : 'nothing';
  };
  for (let index = 0; index < Math.max(recordedEvents.length, replayedEvents.length); index++) {
    const recorded = describe(recordedEvents[index]);
    const replayed = describe(replayedEvents[index]);
    if (recorded !== replayed) return { recorded, replayed };
  }
  return undefined;
}
