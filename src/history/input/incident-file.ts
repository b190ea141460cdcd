import { z } from 'zod';
import {
  Deployment,
  EventType,
  Freeze,
  Kind,
  OnConflict,
  Outcome,
  PublishBody,
  RunBy,
  TimeInput,
  WeeklyWindow,
} from '../../contract/index.js';
import { type DeploymentState, type EnvironmentState, FORMAT_VERSION } from '../../domain/index.js';
import type { IncidentEvent, Recording } from '../incident.js';
import { InputError, parseJson } from './input-error.js';

/* An incident file is JSON Lines: a header with the state at its start, the events, and a last line that counts them. */

const FORMAT = 'shiplock-incident';

export interface IncidentHeader extends Pick<Recording, 'project' | 'freezes'> {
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

const instant = z.iso.datetime();
const text = z.string().optional();
const version = z.literal(FORMAT_VERSION, `is not format ${FORMAT_VERSION}; upgrade Shiplock`);
const leaseSeconds = PublishBody.shape.leaseSeconds.unwrap();
const StoredFreeze = Freeze.extend({
  from: instant.nullable(),
  until: instant.nullable(),
  weekly: WeeklyWindow.nullable(),
});
const StoredDeployment = Deployment.extend({
  leaseSeconds,
  requestedAt: instant,
  notBefore: instant.nullable(),
  claimedAt: instant.nullable(),
  startedAt: instant.nullable(),
  lastHeartbeatAt: instant.nullable(),
  expiresAt: instant.nullable(),
  internal: z.looseObject({ waitingSince: instant.optional() }),
});

const Header = z.object({
  v: version,
  project: z.string(),
  since: TimeInput,
  until: TimeInput,
  freezes: z.array(StoredFreeze),
  environments: z.array(
    z.looseObject({
      project: z.string(),
      name: z.string(),
      fence: z.int(),
      holder: StoredDeployment.nullable(),
      queue: z.array(StoredDeployment),
      live: StoredDeployment.nullable(),
      liveUncertain: z.string().nullable(),
      holds: z.array(z.string()),
      undecided: z.null(),
    }),
  ),
});

const envelope = { v: version, at: instant, requestId: z.string(), principal: z.string() };
const inEnvironment = (data: z.ZodType): z.ZodType =>
  z.object({ ...envelope, environment: z.string(), resumedAt: instant.optional(), data });
const about = z.object({ deploymentId: z.string(), reason: text, error: text });
const AboutDeployment = inEnvironment(about);
const EVENTS: Partial<Record<EventType, z.ZodType>> = {
  FreezeSet: z.object({ ...envelope, data: StoredFreeze.omit({ by: true, setAt: true }) }),
  FreezeLifted: z.object({ ...envelope, data: z.object({ name: z.string() }) }),
  PublishRequested: inEnvironment(
    z.object({
      ...PublishBody.shape,
      deploymentId: z.string().nullable(),
      arrivedAt: instant,
      runBy: RunBy,
      kind: Kind,
      onConflict: OnConflict,
      leaseSeconds,
    }),
  ),
  PublishRejected: inEnvironment(
    z.object({
      code: z.enum(['publish_in_progress', 'slug_taken', 'outdated', 'environment_frozen', 'queue_full']),
    }),
  ),
  LateResultReported: inEnvironment(about.extend({ outcome: Outcome })),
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
  const header = checked(Header, parseJson(first.text, first.line), first.line);
  const last = rest.pop();
  if (!last?.text.includes(`"${FORMAT}"`))
    throw new InputError('The incident file is cut short. Export it again.', (last ?? first).line);
  const { events: expected } = checked(End, parseJson(last.text, last.line), last.line);
  if (expected !== rest.length)
    throw new InputError(`The file had ${expected} events when exported, and has ${rest.length}.`, last.line);

  const events = rest.map(({ text, line }) => {
    const event = parseJson(text, line);
    checked(EVENTS[checked(Typed, event, line).type] ?? AboutDeployment, event, line);
    return event as IncidentEvent;
  });
  const environments = header.environments as unknown as EnvironmentState[];
  return {
    ...header,
    environments,
    since: Date.parse(header.since),
    until: Date.parse(header.until),
    events,
  };
}
