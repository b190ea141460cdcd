import { freePort } from '../../test/support/postgres-server.js';
import { type Connection, field } from '../connection.js';
import type { Stage } from '../stage.js';
import { type Contender, REQUEST } from './contender.js';

async function grantLease(connection: Connection): Promise<string> {
  return field(await connection.post('/v3/lease/grant', { TTL: 3600 }, 200), 'ID');
}

async function claim(
  connection: Connection,
  project: string,
  lease: string,
  shouldWin: boolean,
): Promise<void> {
  const key = btoa(`${project}/production`);
  const transaction = {
    compare: [{ key, target: 'CREATE', create_revision: 0 }],
    success: [{ request_put: { key, value: btoa(JSON.stringify(REQUEST)), lease } }],
    failure: [{ request_range: { key } }],
  };
  const answer = await connection.post('/v3/kv/txn', transaction, 200);
  if (answer.includes('"succeeded":true') !== shouldWin) throw new Error(`etcd answered ${answer}`);
}

/** A lease and a transaction, through the JSON gateway. */
export async function startEtcd(stage: Stage): Promise<Contender> {
  const [url, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const addresses = [
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ];
  await stage.untilServing(
    `${url}/health`,
    stage.spawn('etcd', [`--data-dir=${stage.newFolder()}`, '--log-level=error', ...addresses]),
  );
  // Losers share one lease, which spares etcd a grant for each refusal.
  let heldLease = '';
  return {
    name: 'etcd',
    url,
    hold: async (connection, project) =>
      claim(connection, project, (heldLease = await grantLease(connection)), true),
    lose: (connection, project) => claim(connection, project, heldLease, false),
    async cycle(connection, project) {
      const ID = await grantLease(connection);
      await claim(connection, project, ID, true);
      await connection.post('/v3/lease/keepalive', { ID }, 200);
      await connection.post('/v3/lease/revoke', { ID }, 200);
    },
  };
}
