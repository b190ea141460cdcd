import { setTimeout as sleep } from 'node:timers/promises';
import { Connection, field } from '../connection.js';
import {
  type Claim,
  complete,
  newPostgres,
  publish,
  type Shiplock,
  startShiplock,
} from '../contenders/shiplock.js';
import { millisecondsOf } from '../load.js';
import { median, percentile, printResults, type Result } from '../report.js';
import type { Stage } from '../stage.js';

const WAITERS = 200;
const HAND_OVERS = 40;

interface Waiter {
  readonly claim: Claim;
  readonly granted: Promise<unknown>;
}

/** From sending the holder's completion to the next waiter's open request returning. Each waiter is another project. */
async function handOvers(holderSide: Shiplock, waiterSide: Shiplock, lock: string): Promise<number[]> {
  const holding = new Connection(holderSide.url, holderSide.token);
  const connections = [holding];
  await holding.send(
    'PUT',
    `/v1/policies/${lock}`,
    { project: `${lock}-*`, locks: { [lock]: 'exclusive' } },
    200,
  );
  let holder = await publish(holding, `${lock}-first`);

  async function join(): Promise<Waiter> {
    const connection = new Connection(waiterSide.url, waiterSide.token);
    const project = `${lock}-${connections.push(connection)}`;
    const claim = await publish(connection, project, { body: { onConflict: 'queue' }, expected: 202 });
    const granted = (async () => {
      while (field(await connection.get(`${claim.path}?wait=60&after=1`), 'status') !== 'running');
    })();
    // Those whose turn has not come are cut off at the end.
    granted.catch(() => {});
    return { claim, granted };
  }

  const waiters: Waiter[] = [];
  const samples: number[] = [];
  for (let turn = 0; turn < HAND_OVERS; turn++) {
    while (waiters.length < WAITERS) waiters.push(await join());
    const next = waiters.shift()!;
    // Uneven, so that the completions do not fall in step with a poll.
    await sleep(50 + ((turn * 37) % 100));
    samples.push(await millisecondsOf(() => Promise.all([complete(holding, holder), next.granted])));
    holder = next.claim;
  }
  for (const { claim } of waiters.reverse()) await complete(holding, claim, 'cancelled');
  connections.forEach((connection) => connection.close());
  return samples;
}

function resultsOf(setting: string, samples: readonly number[]): Result[] {
  return [
    [`${setting}, median`, median(samples), ' ms', { under: 250 }],
    [`${setting}, p95`, percentile(samples, 0.95), ' ms', { under: 250 }],
  ];
}

export async function locks(stage: Stage): Promise<void> {
  const storage = await newPostgres(stage);
  const first = await startShiplock(stage, storage);
  const onOne = await handOvers(first, first, 'one');
  const onTwo = await handOvers(first, await startShiplock(stage, storage), 'two');
  printResults(`A lock reaches the next of ${WAITERS} waiters`, [
    ...resultsOf('One replica', onOne),
    ...resultsOf('Across two replicas', onTwo),
  ]);
}
