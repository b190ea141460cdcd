import { hash } from 'node:crypto';
import { inspect } from 'node:util';
import { Projector } from '../../dist/projections/projector.js';
import { readCheckpoint } from '../../dist/projections/schema.js';
import { VIEWS } from '../../dist/projections/view.js';
import type { Interval, LogEntry, Work } from '../../src/guarantees/index.js';
import { readIncident, replay } from '../../src/replay/index.js';
import { exportOf } from '../history/export-of.js';
import { checkGuarantees, describeViolation } from '../support/guarantees.js';
import { Clients } from './clients.js';
import { Cluster } from './cluster.js';
import { Link } from './link.js';
import { Losses } from './losses.js';
import { PolicyClients } from './policy-clients.js';
import { Random } from './random.js';
import { sleep, World } from './world.js';

const REBUILT = 'shiplock_rebuilt';
/** After an outage this long, no decision that was made before it was noticed can still be on its way. */
const LONG_OUTAGE_MS = 8000;
/** Within the least grace, and within the shortest lease, which is all that a claim made after the outage gets. */
const SURE_GRACE_MS = 1900;

export interface Run {
  readonly commands: number;
  readonly events: number;
  readonly faults: number;
  readonly log: readonly LogEntry[];
  /** A hash of the whole log and of every call. */
  readonly digest: string;
  readonly failures: string[];
}

export const hasPolicies = (seed: number) => seed % 2 === 0;

/** `runMs` of clients and faults, all chosen by `seed`, and the verdict on it. */
export function simulate(seed: number, runMs = 60_000): Promise<Run> {
  const random = new Random(seed);
  const world = new World(random);
  return world.run(async () => {
    // The long lease is more than the grace after an outage covers.
    const leaseSeconds = random.pick([
      [2, 3, 5],
      [2, 3, 5],
      [2, 12],
      [2, 2, 2, 3, 3, 3, 5, 30],
    ]);
    // A recovery allows for a longer lease only if the log or a replica still knows of it.
    const defaultLeaseSeconds = Math.min(Math.max(...leaseSeconds), 12);
    const cluster = new Cluster(world, { stepsClock: random.chance(0.4), defaultLeaseSeconds });
    const clients = new (hasPolicies(seed) ? PolicyClients : Clients)(cluster.transport, random, {
      projects: random.pick(hasPolicies(seed) ? [2, 3, 6] : [1, 3, 8]),
      deployers: random.pick([8, 24]),
      leaseSeconds,
      workMs: random.pick(hasPolicies(seed) ? [100, 100, 2000] : [100, 2000, 6000]),
    });
    const { postgres, faults, errors } = cluster;
    await clients.setUp().catch((error) => errors.push(error));
    clients.start();
    const injectFaults = async () => {
      while (world.now < runMs && errors.length === 0)
        await sleep(random.between(0, 6000)).then(() => cluster.injectFault());
    };
    const losses = new Losses(world, cluster, clients.losses);
    const loseHistory = async () => {
      for (let left = random.pick([0, 0, 1, 2]); left > 0 && errors.length === 0; left--)
        await sleep(random.between(0, runMs / 3)).then(() => losses.inject());
    };
    const everyReplica = [...cluster.replicas.keys()];
    const crashBetweenWrites = async () => {
      while (hasPolicies(seed) && world.now < runMs && errors.length === 0)
        await sleep(random.between(0, 8000)).then(() =>
          cluster.crashAfterWrite([random.pick(everyReplica)], 6),
        );
    };
    await Promise.all([injectFaults(), injectFaults(), loseHistory(), crashBetweenWrites()]);
    await clients.stop();
    // No later request cleans up after these crashes.
    if (clients instanceof PolicyClients)
      await Promise.all([cluster.crashAfterWrite(everyReplica, 2), clients.askEverywhere()]);
    const stuck = errors.length > 0 ? [] : await clients.findStuck(300_000);
    await sleep(6000);

    const log = postgres.log.map(({ stream, revision, body }) => ({
      stream,
      revision,
      event: JSON.parse(body),
    }));
    const violations = checkGuarantees(log, {
      calls: clients.calls,
      work: clients.workGiven(log).map((work) => withinLeastPause(work, clients.losses, defaultLeaseSeconds)),
      outages: faults.filter(({ name }) => name === 'database crash'),
      losses: clients.losses,
      settledAt: postgres.steadyTime(),
      views: await keptAndRebuilt(world, cluster).catch((error) => void errors.push(error)),
    });
    return {
      commands: clients.calls.filter(({ route }) => !route.startsWith('get')).length,
      log,
      events: log.length,
      faults: faults.length + clients.losses.length,
      digest: hash('sha256', JSON.stringify([postgres.log, clients.calls])).slice(0, 16),
      failures: [
        ...violations.map(describeViolation),
        ...abandonedWithoutGrace(cluster, log),
        // A log that breaks a guarantee may not even fold.
        ...(violations.length > 0 ? [] : await replayDifferences(log, postgres.clock(), random)),
        ...clients.surprises.slice(0, 1),
        ...stuck,
        ...clients.faultsIn(log),
        ...errors.slice(0, 1).map((error) => `A replica failed: ${inspect(error)}`),
      ],
    };
  });
}

/** Leaves out what a holder did after the shortest pause that could follow a loss. The log shows any longer pause. */
function withinLeastPause(work: Work, losses: readonly Interval[], pauseSeconds: number): Work {
  const ends = losses
    .filter(({ from, until }) => work.from <= until && from <= work.until)
    .map(({ until }) => until + 1000 * pauseSeconds);
  return { ...work, until: Math.min(work.until, ...ends) };
}

async function keptAndRebuilt(world: World, { postgres }: Cluster) {
  const link = new Link(world, postgres, 1);
  const events = postgres.log.map((row) => ({
    ...row,
    position: BigInt(row.position),
    body: JSON.parse(row.body),
  }));
  const projector = new Projector(link, REBUILT, await readCheckpoint(link, REBUILT));
  await projector.apply({ events, position: BigInt(events.length) });
  return (['audit', 'deployments', 'environments', 'snapshots', 'samples', 'slugs'] as const).map((name) => {
    const rows = (schema: string) =>
      [...postgres.viewTables.views(schema)[name]]
        .sort(([left], [right]) => (left < right ? -1 : 1))
        .map(([, row]) => ({
          ...row,
          body: JSON.parse(row.body || 'null'),
        }));
    return { name, kept: rows(VIEWS), rebuilt: rows(REBUILT) };
  });
}

/** Exports each project, from its start or from some later point, and replays it. */
async function replayDifferences(log: readonly LogEntry[], now: number, random: Random) {
  const events = log.map(({ event }) => event);
  const failures: string[] = [];
  for (const project of new Set(events.flatMap((event) => (event.environment ? event.project : [])))) {
    const text = await exportOf(project, events, now, random.pick([0, random.whole(0, events.length)]));
    const [difference] = replay(readIncident(text)).differences!;
    if (difference) failures.push(`A replay of ${project} differs: ${inspect(difference)}`);
  }
  return failures.slice(0, 1);
}

/** The log's checker knows only of outages that the replicas noticed. This one knows of them all. */
function abandonedWithoutGrace({ postgres, faults }: Cluster, log: readonly LogEntry[]) {
  return faults
    .filter(({ name, from, until }) => /database crash|full disk/.test(name) && until - from > LONG_OUTAGE_MS)
    .flatMap(({ name, until }) => {
      const hasty = log.find(({ event }, index) => {
        const afterMs = postgres.log[index]!.committedAt - until;
        return (
          event.type === 'DeploymentAbandoned' &&
          event.data.reason !== 'forced' &&
          afterMs >= 0 &&
          afterMs < SURE_GRACE_MS
        );
      });
      return hasty
        ? `Event ${hasty.revision} of ${hasty.stream} abandons a holder with no grace after a ${name}.`
        : [];
    });
}
