import { z } from 'zod';
import { EventType } from '../../contract/index.js';
import { activeIn, type DeploymentState, type EnvironmentState, FORMAT_VERSION } from '../../domain/index.js';
import { quoted } from '../../wording/index.js';
import type { IncidentEvent, Recording, Restrictions } from '../incident.js';
import { InputError, parseJson } from '../input-error.js';
import { Format1Environment } from './format-1-environment.js';
import { EVENT_LINES, headerFields, StoredEnvironment, Versioned } from './incident-schemas.js';

/* An incident file is JSON Lines: a header with the state at its start, the events, and a last line that counts them. */

const FORMAT = 'shiplock-incident';

export interface IncidentHeader extends Restrictions {
  readonly project: string;
  readonly erasedFence?: number;
  readonly environments: AsyncIterable<EnvironmentState> | Iterable<EnvironmentState>;
  readonly since: string;
  readonly until: string;
}

export function withTokenHash(
  environment: EnvironmentState,
  tokenHash: string | undefined,
): EnvironmentState {
  const swap = (deployment: DeploymentState): DeploymentState => ({
    ...deployment,
    internal: { ...deployment.internal, tokenHash },
  });
  const { holder, live, queue } = environment;
  return { ...environment, holder: holder && swap(holder), live: live && swap(live), queue: queue.map(swap) };
}

/** The text of an incident file, a piece for each environment and each page of events, with every secret left out. */
export async function* writeIncidentFile(
  { environments, ...header }: IncidentHeader,
  pages: AsyncIterable<readonly IncidentEvent[]> | Iterable<readonly IncidentEvent[]>,
): AsyncGenerator<string> {
  const line = (value: object): string => `${JSON.stringify(value)}\n`;
  // The environments of a large project would not fit in memory as one text.
  let start = `${JSON.stringify({ format: FORMAT, v: FORMAT_VERSION, ...header }).slice(0, -1)},"environments":[`;
  let separator = '';
  for await (const environment of environments) {
    yield start + separator + JSON.stringify(withTokenHash(environment, undefined));
    [start, separator] = ['', ','];
  }
  yield `${start}]}\n`;
  let events = 0;
  for await (const page of pages) {
    events += page.length;
    if (page.length > 0) yield page.map((event) => line({ ...event, secrets: undefined })).join('');
  }
  yield line({ end: FORMAT, events });
}

export function isIncidentFile(text: string): boolean {
  // Anywhere in the first line, since a tool such as `jq -S` reorders the keys.
  return new RegExp(`^\\s*\\{.*?"format"\\s*:\\s*"${FORMAT}"`).test(text);
}

const HEADERS = {
  1: z.object({ ...headerFields, environments: z.array(Format1Environment) }),
  [FORMAT_VERSION]: z.object({ ...headerFields, environments: z.array(StoredEnvironment) }),
};
const Typed = z.object({ type: EventType });
const End = z.object({ end: z.literal(FORMAT), events: z.int() });

function checked<Value>(schema: z.ZodType<Value>, value: unknown, line: number): Value {
  const { data, error } = schema.safeParse(value);
  const [issue] = error?.issues ?? [];
  if (issue) throw new InputError(`"${issue.path.join('.')}": ${issue.message}.`, line);
  return data as Value;
}

export function readIncidentFile(file: string): Recording {
  const lines = file.split('\n').flatMap((text, index) => (text.trim() ? { text, line: index + 1 } : []));
  const [first = { text: '', line: 1 }, ...rest] = lines;
  const start = parseJson(first.text, first.line);
  const header = checked(HEADERS[checked(Versioned, start, first.line).v], start, first.line);
  const last = rest.pop();
  if (!last?.text.includes(`"${FORMAT}"`))
    throw new InputError('The incident file is cut short. Export it again.', (last ?? first).line);
  const { events: expected } = checked(End, parseJson(last.text, last.line), last.line);
  if (expected !== rest.length)
    throw new InputError(`The file had ${expected} events when exported, and has ${rest.length}.`, last.line);

  const events = rest.map(({ text, line }) => {
    const event = parseJson(text, line);
    checked(EVENT_LINES[checked(Typed, event, line).type], event, line);
    return event as IncidentEvent;
  });
  const ids = openDeploymentIds(header.environments, first.line);
  for (const [index, event] of events.entries()) {
    const fault = faultOf(event, events[index - 1], ids);
    if (fault) throw new InputError(fault, rest[index]?.line);
  }
  return { ...header, since: Date.parse(header.since), until: Date.parse(header.until), events };
}

function openDeploymentIds(environments: readonly EnvironmentState[], line: number): Set<string> {
  if (new Set(environments.map(({ name }) => name)).size < environments.length)
    throw new InputError('An environment is listed twice.', line);
  const ids = new Set<string>();
  for (const state of environments) {
    for (const { id, environment } of activeIn(state)) {
      if (ids.has(id) || environment !== state.name)
        throw new InputError(`Deployment ${quoted(id)} is listed twice, or in another's environment.`, line);
      ids.add(id);
    }
  }
  return ids;
}

/** What no server could have written, and the rules take for granted. It adds a new deployment to `ids`. */
function faultOf(
  event: IncidentEvent,
  previous: IncidentEvent | undefined,
  ids: Set<string>,
): string | undefined {
  const wasRefused = previous?.type === 'PublishRequested' && previous.data.deploymentId === null;
  if (wasRefused !== (event.type === 'PublishRejected'))
    return 'A PublishRejected must directly follow each request that was refused, and no other.';
  const id = event.type === 'PublishRequested' ? event.data.deploymentId : null;
  if (id === null) return undefined;
  if (ids.has(id)) return `Deployment ${quoted(id)} is requested twice.`;
  ids.add(id);
  return undefined;
}
