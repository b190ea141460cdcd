import { Connection } from './connection.js';

export interface Target {
  readonly url: string;
  readonly token?: string;
}

/** One piece of work by client number `client`; `turn` counts the pieces of all clients. */
export type Work = (connection: Connection, client: number, turn: number) => Promise<unknown>;

/** Keeps `clients` connections busy while `goOn`, and gives the number of pieces done. */
export async function drive(
  { url, token }: Target,
  clients: number,
  goOn: (turn: number) => boolean,
  work: Work,
): Promise<number> {
  const connections = Array.from({ length: clients }, () => new Connection(url, token));
  let turn = 0;
  try {
    await Promise.all(
      connections.map(async (connection, client) => {
        while (goOn(turn)) await work(connection, client, turn++);
      }),
    );
  } finally {
    for (const connection of connections) connection.close();
  }
  return turn;
}

export function repeat(target: Target, times: number, work: Work, clients = 64): Promise<number> {
  return drive(target, clients, (turn) => turn < times, work);
}

/** Pieces per second over about `seconds`, counting the time that `finish` takes afterwards. */
export async function rate(
  target: Target,
  clients: number,
  seconds: number,
  work: Work,
  finish?: () => Promise<unknown>,
): Promise<number> {
  const startedAt = performance.now();
  const done = await drive(target, clients, () => performance.now() - startedAt < seconds * 1000, work);
  await finish?.();
  return done / ((performance.now() - startedAt) / 1000);
}

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** The times of `work`, run `times` times in a row. */
export async function sample(times: number, work: (turn: number) => Promise<unknown>): Promise<number[]> {
  const samples: number[] = [];
  for (let turn = 0; turn < times; turn++) samples.push(await millisecondsOf(() => work(turn)));
  return samples;
}
