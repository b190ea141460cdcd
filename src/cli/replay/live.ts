import { hash, randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { REHEARSAL_PREFIX, type Shiplock } from '../../client/index.js';
import { groupBy } from '../../collections/group-by.js';
import { Name } from '../../contract/fields.js';
import {
  asRehearsal,
  behaviourOf,
  type Incident,
  type Lane,
  replay,
  requestUnder,
  type WhatIf,
} from '../../replay/index.js';
import { count, duration } from '../../wording/index.js';
import { CliError } from '../exit.js';
import { print, printJson, printTable, tell } from '../output.js';
import { bar, withProgress } from '../progress.js';
import { actOut, ask, type LiveAnswer, sleepUntil } from './live-client.js';
import { describeRequest, offset } from './print-replay.js';

const MAX_REQUESTS = 1000;
const MAX_SPAN_MS = 3600 * 1000;
const WARM_CONNECTIONS = 8;
/** Time to prepare every request before the first is due. */
const LEAD_MS = 100;

interface Shot extends LiveAnswer {
  readonly lane: Lane;
  readonly project: string;
  readonly expected: string;
}

/** Sends an incident's requests to a server with their own spacing. Tells whether it answered as the rules do offline. */
export async function replayLive(
  shiplock: Shiplock,
  original: Incident,
  whatIf: WhatIf,
  { json }: { json?: boolean },
): Promise<boolean> {
  const incident = asRehearsal(original);
  const { lanes, from, assumptions, observed, replayed } = replay(incident, whatIf);
  const spanMs = (lanes.at(-1)?.at ?? from) - from;
  if (lanes.length > MAX_REQUESTS || spanMs > MAX_SPAN_MS) {
    throw new CliError(
      `--live runs in real time, and takes at most ${count(MAX_REQUESTS, 'request')} within ${duration(MAX_SPAN_MS)}. ` +
        `This input has ${count(lanes.length, 'request')} over ${duration(spanMs)}.`,
    );
  }
  const prefix = `${REHEARSAL_PREFIX}${randomUUID().slice(0, 8)}`;
  tell(
    `Sending ${count(lanes.length, 'request')} over ${duration(spanMs)} to ${shiplock.url}, under ${prefix}/. Claims still open after the last answer are cancelled.`,
  );
  const shots = await fire(shiplock, incident, whatIf, lanes, prefix);

  const differing = new Set(unexplained(shots));
  const start = Math.min(...shots.map((shot) => shot.sentAt));
  if (json) {
    const answers = shots.map((shot) => {
      const { lane, project, expected, answer, sentAt } = shot;
      return {
        number: lane.number,
        project,
        sentAfterMs: Math.round(sentAt - start),
        expected,
        answer,
        agrees: !differing.has(shot),
      };
    });
    printJson({ assumptions, observed, replayed, live: { differences: differing.size, answers } });
    return differing.size === 0;
  }
  printTable(
    ['SENT', 'REQUEST', 'OFFLINE', 'LIVE'],
    shots.map((shot) => [
      offset(shot.sentAt - start),
      describeRequest(shot.lane),
      shot.expected,
      { text: shot.answer, style: differing.has(shot) ? 'red' : 'green' },
    ]),
  );
  print();
  if (differing.size > 0)
    print(`The server differs from the offline replay in ${count(differing.size, 'answer')}.`, 'red');
  else if (shots.every((shot) => shot.answer === shot.expected))
    print('The server gave the same answers as the offline replay.', 'green');
  else
    print(
      'The server gave the same answers, in another order among requests that were in flight together.',
      'green',
    );
  return differing.size === 0;
}

async function fire(
  shiplock: Shiplock,
  incident: Incident,
  whatIf: WhatIf,
  lanes: readonly Lane[],
  prefix: string,
): Promise<Shot[]> {
  // Opening a connection would take longer than the gaps of a race.
  await Promise.all(lanes.slice(0, WARM_CONNECTIONS).map(() => shiplock.whoami()));

  const over = new AbortController();
  const interrupt = (): void => over.abort(new CliError('Interrupted.', 130));
  setMaxListeners(0, over.signal);
  process.once('SIGINT', interrupt);
  const holders: Promise<void>[] = [];
  const shots: Shot[] = [];
  const start = performance.now() + LEAD_MS - (lanes[0]?.at ?? 0);

  async function shoot(lane: Lane): Promise<void> {
    const project = usable(`${prefix}/${lane.project}`) ?? `${prefix}/${hash('sha256', lane.project)}`;
    const environment = usable(lane.environment) ?? hash('sha256', lane.environment);
    const request = requestUnder(whatIf, lane.request);
    await sleepUntil(start + lane.at, over.signal);
    if (over.signal.aborted) return;
    const answer = await ask(shiplock, project, environment, request);
    const { answer: status, reason } = lane.replayed;
    const expected = `${status} ${status === 201 ? 'granted' : status === 202 ? 'queued' : reason}`;
    shots.push({ ...answer, lane, project, expected });
    const behaviour = behaviourOf(lane, request.leaseSeconds * 1000, incident);
    if (answer.claim) holders.push(actOut(shiplock, answer.claim, behaviour, over.signal).catch(fail));
  }
  const fail = (error: unknown): void => over.abort(error);

  try {
    await withProgress((show) =>
      Promise.all(
        lanes.map((lane) => shoot(lane).then(() => show(`${bar(shots.length, lanes.length)} Sending`), fail)),
      ),
    );
    over.signal.throwIfAborted();
    return shots.sort((left, right) => left.lane.number - right.lane.number);
  } finally {
    over.abort();
    await Promise.all(holders);
    process.off('SIGINT', interrupt);
  }
}

/** Another system's names need not be ones that Shiplock takes. */
function usable(name: string): string | undefined {
  return Name.safeParse(name).data;
}

/** The answers that differ, except where requests in flight together only reached the server in another order. */
function unexplained(shots: readonly Shot[]): Shot[] {
  const races: Shot[][] = [];
  for (const inEnvironment of groupBy(
    shots,
    ({ project, lane }) => `${project} ${lane.environment}`,
  ).values()) {
    let inFlightUntil = -Infinity;
    for (const shot of inEnvironment) {
      if (shot.sentAt > inFlightUntil) races.push([]);
      races.at(-1)?.push(shot);
      inFlightUntil = Math.max(inFlightUntil, shot.answeredAt);
    }
  }
  const sorted = (race: Shot[], field: 'answer' | 'expected'): string =>
    race
      .map((shot) => shot[field])
      .sort()
      .join();
  return races
    .filter((race) => sorted(race, 'answer') !== sorted(race, 'expected'))
    .flatMap((race) => race.filter((shot) => shot.answer !== shot.expected));
}
