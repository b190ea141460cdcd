import { messageOf } from '../client/errors.js';
import type { Deployment, Environment, PublishBody, Shiplock } from '../client/index.js';
import { what } from './describe.js';
import { EXIT } from './exit.js';
import { tell } from './output.js';

/** A larger gap means that the numbering has restarted, or that a wrong number was deployed. */
const LARGEST_GAP = 100;
const RECENT_MS = 3_600_000;

interface Verdict {
  readonly skip: boolean;
  readonly why: string;
}

/**
 * The exit code of `--skip-outdated` for a request that was refused or replaced. It is 0 only for an ordinary race
 * between pipelines, since a green job must not hide that nothing is being deployed.
 */
export async function skipOutdated(
  shiplock: Shiplock,
  { project, environment }: Pick<Environment, 'project' | 'environment'>,
  request: PublishBody,
): Promise<number> {
  const { skip, why } = await Promise.all([
    shiplock.getEnvironment(project, environment),
    // The request has just left an event, whose time is the server's. This machine's clock may be wrong.
    shiplock.listAudit({ project, environment, limit: 1 }),
  ]).then(
    ([state, { items }]) => judge(request, state, items[0] ? Date.parse(items[0].at) : Date.now()),
    (error: unknown) => refuse(`the environment could not be read (${messageOf(error)})`),
  );
  if (skip) tell(`Skipped, because ${why}.`);
  else tell(`Not skipped, because ${why}. Nothing is known to be deploying in its place.`, 'red');
  return skip ? EXIT.ok : EXIT.outdated;
}

function judge({ kind, sequence, counter }: PublishBody, environment: Environment, now: number): Verdict {
  if (kind === 'task') return refuse('no other request does the work of a task');
  if (sequence === undefined) return refuse('it has no --sequence by which another deploy could be newer');
  const { current, queue, live } = environment;
  const verdicts = [current, ...queue, live]
    .filter((deployment) => deployment !== null)
    .filter((other) => other.kind === 'deploy' && other.counter === (counter?.trim() ?? null))
    .filter((other) => (other.sequence ?? -1) > sequence)
    .map((newer) => judgeNewer(newer, newer.sequence! - sequence, environment, now));
  return (
    verdicts.find(({ skip }) => skip) ??
    verdicts[0] ??
    refuse(`no deploy of its counter with a number above ${sequence} is running, waiting or live`)
  );
}

function judgeNewer(newer: Deployment, gap: number, { liveUncertain }: Environment, now: number): Verdict {
  const subject = `${what(newer)} (sequence ${newer.sequence})`;
  if (gap > LARGEST_GAP)
    return refuse(
      `${subject} is more than ${LARGEST_GAP} ahead; if the numbering has restarted, use a new --counter`,
    );
  if (newer.endedAt === null) {
    if (newer.waitingFor === 'approval') return refuse(`${subject} has not been approved`);
    if (newer.cancelRequested) return refuse(`${subject} has been asked to stop`);
    return { skip: true, why: `${subject} is ${newer.status === 'running' ? 'running' : 'waiting'}` };
  }
  if (liveUncertain !== null) return refuse(`it is uncertain whether ${subject} is still live`);
  if (now - Date.parse(newer.endedAt) > RECENT_MS)
    return refuse(`${subject} went live more than an hour ago`);
  return { skip: true, why: `${subject} is live` };
}

function refuse(why: string): Verdict {
  return { skip: false, why };
}
