import assert from 'node:assert/strict';
import { CALLERS } from '../simulation/callers.js';
import { PolicyClients } from '../simulation/policy-clients.js';
import { until } from '../support/until.js';
import { injectFaults } from './faults.js';
import {
  countEvents,
  countRecoveries,
  killAll,
  moreClaims,
  replaceableDatabase,
  shiplock,
  startAll,
} from './lost-history.js';
import type { Trial } from './trial.js';

const NEEDED_EVENTS = ['PolicySet', 'ApprovalGiven', 'LocksGranted'];

/** Random policies and locks meet the usual faults, then the restore of a backup, and then more faults. */
export async function policies(trial: Trial, faults: number) {
  const { fleet } = trial;
  const clients = trial.useClients(PolicyClients);
  const { postgres, empty, storage } = await replaceableDatabase(trial);
  // The clients' longest lease, and so the whole pause.
  fleet.variables.SHIPLOCK_LEASE_SECONDS = '5';
  await fleet.add(3, storage);
  for (const [name, identity] of Object.entries(CALLERS)) {
    const created = await fleet.members[0]!.api.send('POST', '/v1/tokens', {
      name,
      role: 'deployer',
      ...identity,
    });
    fleet.tokens.set(name, created.body.token);
  }
  await clients.setUp();
  clients.start();
  // The policies are random, so a run of fixed length may never ask for an approval.
  for (const type of NEEDED_EVENTS) {
    await until(() => countEvents(trial, type), { timeoutMs: 300_000, intervalMs: 500 });
  }
  await injectFaults(trial, postgres, faults / 2);

  const backup = `${trial.directory()}/backup`;
  const from = performance.now();
  await shiplock(storage, 'backup', backup);
  await moreClaims(trial, 5);
  await killAll(trial);
  clients.losses.push({ from, until: performance.now() });
  await empty();
  await shiplock(storage, 'restore', backup);
  await startAll(trial);
  await moreClaims(trial, 5);
  await injectFaults(trial, postgres, faults / 2);
  assert.equal(await countRecoveries(trial), 1);

  const counts = [];
  for (const type of NEEDED_EVENTS) {
    const count = await countEvents(trial, type);
    assert(count > 0, `The restored log has no ${type}.`);
    counts.push(`${count} ${type}`);
  }
  return `${faults} faults and a restore (${counts.join(', ')}); ${await trial.judge(storage)}`;
}
