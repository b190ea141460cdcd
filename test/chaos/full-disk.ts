import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from '../simulation/world.js';
import { until } from '../support/until.js';
import type { Trial } from './trial.js';

const LEASE_SECONDS = 5;

/** The holder is not heard for two leases, and must still have its claim when there is room again. */
export async function fullDisk(trial: Trial, mode: 'postgres' | 'embedded') {
  const disk = trial.directory();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=160m,mode=1777', 'tmpfs', disk]);
  trial.atTheEnd(() => execFileSync('umount', [disk]));
  const storage =
    mode === 'postgres' ? (await trial.postgres(disk)).storage : { dataDir: join(disk, 'data') };
  await trial.fleet.add(mode === 'postgres' ? 3 : 1, storage);
  trial.clients.start();
  await trial.progress(50);

  const { api } = trial.fleet.members[0]!;
  const claim = await api.claim('patient', { leaseSeconds: LEASE_SECONDS });
  const filler = join(disk, 'filler');
  let [heardAt, refusals] = [performance.now(), 0];
  await until(
    async () => {
      assert.throws(() => appendFileSync(filler, Buffer.alloc(160 * 2 ** 20)), { code: 'ENOSPC' });
      const { status } = await api.heartbeat(claim, 'x'.repeat(500));
      if (status === 200) heardAt = performance.now();
      else refusals++;
      return performance.now() - heardAt > 2000 * LEASE_SECONDS;
    },
    { timeoutMs: 90_000, intervalMs: 50 },
  );
  rmSync(filler);
  await trial.progress(1);
  // Time enough for the saga to abandon it, were there no grace.
  await sleep(1500);
  const { status, body } = await api.heartbeat(claim);
  assert.equal(status, 200, `The holder had no grace: ${body.detail}`);
  await api.complete(claim);
  return `the holder kept its claim after ${refusals} refused heartbeats; ${await trial.judge(storage)}`;
}
