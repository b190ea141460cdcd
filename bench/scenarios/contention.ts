import { connect } from 'node:net';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '../connection.js';
import {
  complete,
  heartbeat,
  lose,
  newPostgres,
  publish,
  type Shiplock,
  startShiplock,
} from '../contenders/shiplock.js';
import { drive, millisecondsOf, rate } from '../load.js';
import { median, percentile, printResults } from '../report.js';
import type { Stage } from '../stage.js';
import { cycles } from '../race.js';

const connectTo = ({ url, token }: Shiplock): Connection => new Connection(url, token);

/** From sending the holder's completion to the waiter's open request returning. */
async function handOvers(holderSide: Shiplock, waiterSide: Shiplock, project: string): Promise<number[]> {
  const [holding, waiting] = [connectTo(holderSide), connectTo(waiterSide)];
  const samples: number[] = [];
  let holder = await publish(holding, project);
  for (let turn = 0; turn < 40; turn++) {
    const waiter = await publish(waiting, project, { body: { onConflict: 'queue' }, expected: 202 });
    const granted = waiting.get(`${waiter.path}?wait=10`);
    // Uneven, so that the completions do not fall in step with a poll.
    await sleep(150 + ((turn * 37) % 100));
    samples.push(await millisecondsOf(() => Promise.all([complete(holding, holder), granted])));
    holder = waiter;
  }
  holding.close();
  waiting.close();
  return samples;
}

async function heartbeatsInStorm(stormSide: Shiplock, holderSide: Shiplock): Promise<number[]> {
  const connection = connectTo(holderSide);
  const claim = await publish(connection, 'stormed');
  const samples: number[] = [];
  const storm = drive(
    stormSide,
    64,
    () => samples.length < 200,
    (stormer) => lose(stormer, 'stormed'),
  );
  while (samples.length < 200) {
    await sleep(40);
    samples.push(await millisecondsOf(() => heartbeat(connection, claim)));
  }
  await storm;
  connection.close();
  return samples;
}

/** Opens a feed for each of 1,000 projects, and gives the way to close them. */
async function openFeeds({ url, token }: Shiplock): Promise<() => void> {
  const { host, hostname, port } = new URL(url);
  const sockets = Array.from({ length: 1000 }, (_, project) => {
    const socket = connect(Number(port), hostname);
    socket.write(
      `GET /v1/events?project=app-${project} HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${token}\r\n\r\n`,
    );
    return socket;
  });
  const greetings = await Promise.all(sockets.map((socket) => once(socket, 'data')));
  if (!greetings.every(([first]) => String(first).startsWith('HTTP/1.1 200')))
    throw new Error('A feed was refused.');
  return () => sockets.forEach((socket) => socket.destroy());
}

async function costOfFeeds(shiplock: Shiplock): Promise<number> {
  const measure = (): Promise<number> => rate(shiplock, 64, 3, cycles(shiplock, 64), shiplock.settle);
  await measure();
  const costs: number[] = [];
  for (let round = 0; round < 5; round++) {
    const alone = await measure();
    const close = await openFeeds(shiplock);
    costs.push(1 - (await measure()) / alone);
    close();
  }
  return median(costs);
}

export async function contention(stage: Stage): Promise<void> {
  const storage = await newPostgres(stage);
  const first = await startShiplock(stage, storage);
  const feedCost = await costOfFeeds(first);
  const onOne = await handOvers(first, first, 'one-replica');
  const second = await startShiplock(stage, storage);
  printResults('Waiters, storms and feeds', [
    ['A completion reaches the next waiter, one replica, median', median(onOne), ' ms', { under: 100 }],
    [
      'The same across two replicas',
      median(await handOvers(first, second, 'two-replicas')),
      ' ms',
      { under: 250 },
    ],
    [
      'Heartbeat while another replica takes a storm on its project, p99',
      percentile(await heartbeatsInStorm(first, second), 0.99),
      ' ms',
      { under: 250 },
    ],
    ['Throughput lost to 1,000 feed readers', feedCost * 100, '%', { under: 20 }],
  ]);
}
