import { stringify } from 'safe-stable-stringify';
import type { EnvironmentEvent, ProjectDecision, ProjectEvent } from '../../domain/index.js';
import type { IncidentRequest, Recording } from '../incident.js';
import { commandOfDecision, commandOfRequest, type ReplayCommand, withRecordedLocks } from './commands.js';
import type { ConditionHistory } from './condition-history.js';
import { type RecordedDecision, recordedDecisions } from './recorded-decisions.js';
import type { ReplayInput } from './simulation.js';
import { VirtualProject } from './virtual-project.js';

/** A command that the rules decide otherwise than the export records. */
export interface Difference {
  readonly at: number;
  readonly environment: string;
  readonly requestId: string;
  /** The first event that differs, as its type and data. */
  readonly recorded: string;
  readonly replayed: string;
}

export interface ExactReplay {
  readonly differences: Difference[];
  /** Decisions of format 1 that today's rules would make differently. They were right then, and stand. */
  readonly takenAsRecorded: Difference[];
  /** How many decisions depend on an environment that the export leaves out. They stand too. */
  unverifiable: number;
}

interface Outcome {
  readonly decision: ProjectDecision;
  readonly difference?: Pick<Difference, 'recorded' | 'replayed'>;
}

/** Gives the rules every recorded command again, at its recorded time, and compares the events. */
export function replayExactly(
  recording: Recording,
  { incident, history, runs, onRequest }: ReplayInput,
): ExactReplay {
  const { requests } = incident;
  const project = new VirtualProject(
    recording.project,
    recording.environments,
    requests,
    runs,
    recording.erasedFence,
  );
  const arrivals = requests.filter((entry) => !entry.carriedOver).values();
  const result: ExactReplay = { differences: [], takenAsRecorded: [], unverifiable: 0 };
  const exported = new Set([
    ...recording.environments.map(({ name }) => name),
    ...recording.events.map(({ environment }) => environment),
  ]);
  for (const recorded of recordedDecisions(recording)) {
    const { cause, events } = recorded;
    const entry = cause?.type === 'PublishRequested' ? (arrivals.next().value as IncidentRequest) : undefined;
    if (entry) onRequest();
    const command = withRecordedLocks(
      entry ? commandOfRequest(entry) : commandOfDecision(events[0], cause),
      events,
    );
    const { decision, difference } = decideAgain(project, command, recorded, history);
    const [{ v, at, environment, requestId }] = events;
    const isUnverifiable = difference && dependsOnMissingEnvironment(recorded, decision, history, exported);
    // Even where the rules agree, events of format 1 leave another state than today's would.
    const asRecorded = v === 1 || isUnverifiable ? follow(project, events) : undefined;
    project.commit(asRecorded ?? decision, entry?.number);
    if (asRecorded && isUnverifiable) {
      result.unverifiable++;
      continue;
    }
    const list = asRecorded ? result.takenAsRecorded : result.differences;
    if (difference) list.push({ at: Date.parse(at), environment, requestId, ...difference });
  }
  return result;
}

/** The outcome that matches the record, or else the likeliest. */
function decideAgain(
  project: VirtualProject,
  command: ReplayCommand,
  recorded: RecordedDecision,
  history: ConditionHistory,
): Outcome {
  let likeliest: Outcome | undefined;
  for (const conditions of history.possibleFor(recorded)) {
    const decision = project.consider(command, conditions);
    const difference = firstDifference(recorded.events, decision.events);
    if (!difference) return { decision };
    likeliest ??= { decision, difference };
  }
  return likeliest as Outcome;
}

/** An `after` rule looks at another environment, which an export of one environment does not have. */
function dependsOnMissingEnvironment(
  recorded: RecordedDecision,
  replayed: ProjectDecision,
  history: ConditionHistory,
  exported: ReadonlySet<string | null>,
): boolean {
  // A waiter from before the rule has recorded nothing of that environment, so the replay cancels it.
  const cancellations = replayed.events.filter(({ type }) => type === 'DeploymentCancelled');
  const denied = [...recorded.events, ...cancellations].flatMap(({ data }) =>
    'denial' in data && data.denial?.rule === 'after' ? data.denial.policy : [],
  );
  return history
    .possibleFor(recorded)
    .some(({ policies }) =>
      policies?.items.some(
        ({ name, after }) => after && denied.includes(name) && !exported.has(after.environment),
      ),
    );
}

/** Nothing for events that no rules could have given, such as the end of a deployment that never began. */
function follow(project: VirtualProject, events: readonly EnvironmentEvent[]): ProjectDecision | undefined {
  try {
    return project.follow(events);
  } catch {
    return undefined;
  }
}

function firstDifference(
  recordedEvents: readonly ProjectEvent[],
  replayedEvents: readonly ProjectEvent[],
): Outcome['difference'] {
  const isFormat1 = recordedEvents[0]?.v === 1;
  const describe = (event?: ProjectEvent): string => {
    if (!event) return 'nothing';
    const { type, data } = event;
    // Whether a request was accepted shows better in the outcome that follows it.
    if (type === 'PublishRequested') {
      const { rollbackTo, policies } = data;
      return (rollbackTo ?? policies) ? `${type} ${stringify({ rollbackTo, policies })}` : type;
    }
    // Today's refusal has more facts, and is still the same decision.
    if (type === 'PublishRejected' && isFormat1) return `${type} ${stringify({ code: data.code })}`;
    return `${type} ${stringify(data)}`;
  };
  for (let index = 0; index < Math.max(recordedEvents.length, replayedEvents.length); index++) {
    const recorded = describe(recordedEvents[index]);
    const replayed = describe(replayedEvents[index]);
    if (recorded !== replayed) return { recorded, replayed };
  }
  return undefined;
}
