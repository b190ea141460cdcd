import { sleep } from '../simulation/world.js';
import { runSql } from '../support/database.js';
import type { PostgresServer } from '../support/postgres-server.js';
import type { Member } from './fleet.js';
import type { Trial } from './trial.js';

const APPEND_LOCK = `hashtextextended('shiplock.events', 0)`;

/** Brings about `count` faults, two at a time, and says how many there were of each kind. */
export async function injectFaults(trial: Trial, postgres: PostgresServer, count: number) {
  const { random, fleet } = trial;
  const kinds: Record<string, (member: Member, ms: number) => Promise<unknown>> = {
    async kill(member) {
      await member.stop('SIGKILL');
      await member.start();
    },
    pause: (member, ms) => member.pause(ms),
    async 'database crash'(_, ms) {
      await postgres.crash();
      const from = performance.now();
      await sleep(ms);
      trial.outages.push({ from, until: performance.now() });
      await postgres.start();
    },
    async partition({ proxy }, ms) {
      proxy!.cut();
      await sleep(ms);
      proxy!.restore();
    },
    // Appends queue behind the lock, and their sessions are ended there.
    'cut before commit': () =>
      runSql(
        postgres.url,
        `select pg_advisory_xact_lock(${APPEND_LOCK}); select pg_sleep(0.2);
         select pg_terminate_backend(pid) from pg_stat_activity where pg_backend_pid() = any(pg_blocking_pids(pid))`,
      ),
    async 'cut after commit'({ proxy }) {
      const event = random.pick(['PublishRequested', 'DeploymentHeartbeat']);
      const dropped = await Promise.race([proxy!.dropReply(event).then(() => true), sleep(3000)]);
      proxy!.restore();
      return dropped ?? 'missed';
    },
    async 'delayed commit'({ proxy }, ms) {
      proxy!.blackHole();
      await sleep(ms);
      proxy!.restore();
    },
  };

  const injected = new Map<string, number>();
  const busy = new Set<Member | PostgresServer>();
  const inject = async () => {
    while (count > 0) {
      const name = random.pick(Object.keys(kinds));
      const member = random.pick(fleet.members);
      const target = /database|before commit/.test(name) ? postgres : member;
      if (busy.has(target)) continue;
      busy.add(target);
      count--;
      // Some outlast a lease and every time limit.
      const outcome = await kinds[name]!(member, random.between(50, random.chance(0.15) ? 7000 : 600));
      busy.delete(target);
      if (outcome === 'missed') count++;
      else injected.set(name, (injected.get(name) ?? 0) + 1);
      await trial.progress(3);
    }
  };
  await Promise.all([inject(), inject()]);
  return [...injected].map(([name, times]) => `${name} ${times}`).join(', ');
}
