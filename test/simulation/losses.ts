import type { Interval } from '../../src/guarantees/index.js';
import type { Cluster } from './cluster.js';
import type { Copy } from './postgres.js';
import { sleep, type World } from './world.js';

const WAYS = ['failover', 'dump', 'shiplock restore', 'disk snapshot'] as const;

/** The ways in which the database goes back to an earlier copy of itself. */
export class Losses {
  /** The first is of a nearly empty log, in which no known holder keeps a forgotten one's environment shut. */
  private latest: Copy | Promise<Copy>;

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
    /** Receives the time of each loss. */
    private readonly intervals: Interval[],
  ) {
    this.latest = this.copyAfterFirstEvent();
  }

  private async copyAfterFirstEvent() {
    const { postgres } = this.cluster;
    while (postgres.log.length === 0) await sleep(1);
    return postgres.copy();
  }

  /** Takes a copy, lets the clients go on, and then puts the copy in the database's place. */
  async inject() {
    const { world, cluster } = this;
    const { random } = world;
    const { postgres } = cluster;
    const way = random.pick(WAYS);
    // One backup can be restored twice.
    const copy = way !== 'failover' && random.chance(0.3) ? await this.latest : postgres.copy();
    this.latest = copy;
    await sleep(random.between(0, random.pick([50, 1000, 6000])));

    await cluster.withoutOtherCrashes(async () => {
      const replicasRestart = random.chance(0.4);
      if (replicasRestart) cluster.replicas.forEach((replica) => replica.kill());
      postgres.crash();
      await sleep(random.between(0, random.pick([20, 500, 4000])));
      postgres.goBackTo(copy);
      this.intervals.push({ from: copy.takenAt, until: world.now });

      const { history } = postgres;
      // As `shiplock restore` and `shiplock recover` do, it notes the time of its own machine too.
      const noteLoss = (cause: string) =>
        history.noteLoss({ cause, detail: 'A test.', machineTime: Date.now() }, postgres.clock());
      const allKnowMore = cluster.replicas.every(({ link }) => link.knownPosition > copy.log.length);
      if (way === 'failover') history.timeline++;
      if (way === 'dump') history.identity++;
      if (way === 'shiplock restore') {
        postgres.keepOnlyTheLog();
        noteLoss('restored');
      }
      // Only replicas that knew more can notice this one. Otherwise the operator has to say so.
      if (way === 'disk snapshot' && (replicasRestart || !allKnowMore)) noteLoss('operator');
      postgres.isDown = false;
      if (replicasRestart) cluster.replicas.forEach((_, index) => cluster.restart(index));
      while (history.row.lostAt === copy.history.lostAt && cluster.errors.length === 0) await sleep(100);
    });
  }
}
