import { VIEWS_VERSION } from '../../dist/projections/schema.js';
import type { Interval } from '../../src/guarantees/index.js';
import { Link, MISHAPS } from './link.js';
import { Postgres } from './postgres.js';
import type { Answer, Transport } from './recorder.js';
import { Replica } from './replica.js';
import { sleep, type World } from './world.js';

/** Longer than any answer may take, so that a late one is seen. */
const CLIENT_TIMEOUT_MS = 6000;

const CRASHES = ['replica crash', 'database crash'];

/** Replicas on one database, and all that can go wrong with them. */
export class Cluster {
  readonly postgres: Postgres;
  readonly replicas: Replica[];
  readonly errors: unknown[] = [];
  readonly faults: (Interval & { name: string })[] = [];
  private readonly latencyMs: number;
  private readonly underWay = new Set<string>();
  private lostAnswers = 0;

  constructor(
    private readonly world: World,
    private readonly options: { stepsClock: boolean; defaultLeaseSeconds: number },
  ) {
    if (!options.stepsClock) delete this.kinds['database clock'];
    this.postgres = new Postgres(world, VIEWS_VERSION);
    this.latencyMs = world.random.pick([0.2, 1, 5]);
    this.replicas = Array.from({ length: world.random.whole(2, 4) }, () => this.startReplica());
  }

  readonly transport: Transport = (request) => {
    const { world } = this;
    const { current: client, now: sentAt } = world;
    const replica = world.random.pick(this.replicas);
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(undefined), CLIENT_TIMEOUT_MS);
      replica.receive(request, (answer?: Answer) => {
        // No process can promise an answer in time while it is not running.
        const wasPaused = replica.process.pausedUntil > sentAt;
        const isLost = world.random.chance(this.lostAnswers) || (wasPaused && answer?.status === 503);
        world.schedule(client, world.random.between(0.1, 3), () => {
          clearTimeout(timer);
          resolve(isLost ? undefined : answer);
        });
      });
    });
  };

  /** Brings about one fault, and resolves when it is over. */
  async injectFault() {
    const { random, now: from } = this.world;
    const [name, inject] = random.pick(
      Object.entries(this.kinds).filter(([kind]) => !this.underWay.has(kind)),
    );
    this.underWay.add(name);
    await inject(
      random.whole(0, this.replicas.length - 1),
      random.between(0, random.pick([300, 3000, 12_000])),
    );
    this.underWay.delete(name);
    this.faults.push({ name, from, until: this.world.now });
  }

  /** Runs `work` while no other fault stops or starts the database or a replica. */
  async withoutOtherCrashes(work: () => Promise<unknown>) {
    for (const name of CRASHES) {
      while (this.underWay.has(name)) await sleep(50);
      this.underWay.add(name);
    }
    await work();
    for (const name of CRASHES) this.underWay.delete(name);
  }

  /** Kills replicas between one write and the next, as when a request has its locks and has not yet claimed. */
  crashAfterWrite(indexes: number[], mostWrites: number) {
    const { random, now: from } = this.world;
    const crash = async (index: number) => {
      const replica = this.replicas[index]!;
      let writesLeft = random.whole(1, mostWrites);
      replica.link.onWrite = () => --writesLeft === 0 && replica.kill();
      for (let waitedMs = 0; writesLeft > 0 && waitedMs < 2000; waitedMs += 50) await sleep(50);
      replica.kill();
      this.restart(index);
      this.faults.push({ name: 'crash after a write', from, until: this.world.now });
    };
    return this.withoutOtherCrashes(() => Promise.all(indexes.map(crash)));
  }

  restart(index: number) {
    this.replicas[index] = this.startReplica();
  }

  private noteError(error: unknown) {
    // That is how a replica which has missed the loss of history learns to follow the log anew.
    const isTrue = this.postgres.hasGoneBack && /The views have gone back/.test(`${error}`);
    if (!isTrue) this.errors.push(error);
  }

  private startReplica() {
    const link = new Link(this.world, this.postgres, this.latencyMs);
    return new Replica(this.world, link, this.options.defaultLeaseSeconds, (error) => this.noteError(error));
  }

  private readonly kinds: Record<string, (index: number, ms: number) => Promise<unknown>> = {
    'replica crash': async (index, ms) => {
      this.replicas[index]!.kill();
      await sleep(ms);
      this.restart(index);
    },
    pause: (index, ms) => {
      this.replicas[index]!.process.pausedUntil = this.world.now + ms;
      return sleep(ms);
    },
    'replica clock': async (index) => {
      this.replicas[index]!.process.wallClockSkewMs = this.world.random.between(-3_600_000, 3_600_000);
    },
    'database clock': async () => {
      const { random } = this.world;
      this.postgres.clockSkewMs +=
        random.pick([-1, 1]) * random.between(3000, random.pick([15_000, 600_000, 86_400_000]));
    },
    'database crash': async (_, ms) => {
      this.postgres.crash();
      await sleep(ms);
      this.postgres.isDown = false;
    },
    'full disk': async (_, ms) => {
      this.postgres.isFull = true;
      await sleep(ms);
      this.postgres.isFull = false;
    },
    'lost answer': async (_, ms) => {
      this.lostAnswers = 0.3;
      await sleep(ms);
      this.lostAnswers = 0;
    },
    ...Object.fromEntries(
      MISHAPS.map((mishap) => [
        mishap,
        async (index: number, ms: number) => {
          const { link } = this.replicas[index]!;
          link.trouble = { mishap, probability: this.world.random.pick([0.02, 0.3, 1]) };
          await sleep(ms);
          link.trouble = undefined;
        },
      ]),
    ),
  };
}
