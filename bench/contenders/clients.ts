import { randomUUID } from 'node:crypto';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { Etcd3 } from 'etcd3';
import pg from 'pg';
import type * as Sdk from '../../src/client/index.js';
import type { Stage } from '../stage.js';
import { type Contender, REQUEST } from './contender.js';
import { CLAIM, CREATE_TABLE, RELEASE, RENEW } from './row-lock-sql.js';
import type { Shiplock } from './shiplock.js';

/* Each system through the Node client that its users would call. None uses the benchmark's raw connections. */

function expectOutcome(hasWon: boolean, shouldWin: boolean): void {
  if (hasWon !== shouldWin)
    throw new Error(`A claim was ${hasWon ? 'granted' : 'refused'}, and should not have been.`);
}

/** The SDK of the checkout that `replicas` run, with its defaults. A project's calls all go to one replica. */
export async function throughSdk(name: string, ...replicas: Shiplock[]): Promise<Contender> {
  const [first] = replicas as [Shiplock];
  const sdk = (await import(pathToFileURL(`${first.checkout}/dist/src/client/index.js`).href)) as typeof Sdk;
  const clients = replicas.map(({ url, token }) => new sdk.Shiplock({ url, token: token! }));
  const clientFor = (project: string): Sdk.Shiplock =>
    clients[(Number(project.slice(4)) || 0) % clients.length]!;
  const claim = async (project: string, shouldWin: boolean): Promise<Sdk.ClaimAnswer> => {
    const result = await clientFor(project).publish(project, 'production', REQUEST);
    expectOutcome(result.granted, shouldWin);
    return result as Sdk.ClaimAnswer;
  };
  return {
    name,
    url: first.url,
    settle: () => Promise.all(replicas.map((replica) => replica.settle())),
    hold: (_, project) => claim(`${project}-sdk`, true),
    lose: (_, project) => claim(`${project}-sdk`, false),
    async cycle(_, project) {
      const { deployment, claimToken = '' } = await claim(project, true);
      await clientFor(project).heartbeat(deployment, { claimToken });
      await clientFor(project).complete(deployment, { claimToken, outcome: 'succeeded' });
    },
  };
}

/** The row lock has no client of its own, so it gets the leanest that Node has: `node:http` with keep-alive. */
export function throughNodeHttp(name: string, { url }: Contender): Contender {
  const { hostname, port } = new URL(url);
  const options = { hostname, port, method: 'POST', agent: new Agent({ keepAlive: true }) };
  const headers = { 'content-type': 'application/json' };
  const post = (project: string, verb: string, body: object): Promise<{ claimToken?: string }> =>
    new Promise((resolve, reject) => {
      request({ ...options, headers, path: `/${project}/production/${verb}` }, (response) =>
        resolve(text(response).then((answer) => JSON.parse(answer) as object)),
      )
        .on('error', reject)
        .end(JSON.stringify(body));
    });
  const claim = async (project: string, shouldWin: boolean): Promise<string | undefined> => {
    const { claimToken } = await post(project, 'publish', REQUEST);
    expectOutcome(claimToken !== undefined, shouldWin);
    return claimToken;
  };
  return {
    name,
    url,
    hold: (_, project) => claim(`${project}-client`, true),
    lose: (_, project) => claim(`${project}-client`, false),
    async cycle(_, project) {
      const claimToken = await claim(project, true);
      await post(project, 'heartbeat', { claimToken });
      await post(project, 'complete', { claimToken, outcome: 'succeeded' });
    },
  };
}

/** A lease and a transaction, over gRPC. */
export function throughEtcd3(name: string, { url }: Contender, stage: Stage): Contender {
  const etcd = new Etcd3({ hosts: url });
  stage.onClear(() => etcd.close());
  const claim = async (project: string, lease: string, shouldWin: boolean): Promise<void> => {
    const key = `client/${project}/production`;
    const { succeeded } = await etcd
      .if(key, 'Create', '==', 0)
      .then(etcd.put(key).value(JSON.stringify(REQUEST)).lease(lease))
      .else(etcd.get(key))
      .commit();
    expectOutcome(succeeded, shouldWin);
  };
  // The library's lease opens a keep-alive stream of its own. One that all leases share is much quicker.
  const renewing = new Map<string, () => void>();
  const renewals = etcd.leaseClient.leaseKeepAlive().then((stream) => {
    stream.on('data', ({ ID }) => renewing.get(ID)?.()).on('error', () => {});
    stage.onClear(() => stream.cancel());
    return stream;
  });
  const renew = async (ID: string): Promise<void> => {
    const stream = await renewals;
    await new Promise<void>((resolve) => (renewing.set(ID, resolve), stream.write({ ID })));
    renewing.delete(ID);
  };
  const grant = async (): Promise<string> => (await etcd.leaseClient.leaseGrant({ TTL: 3600 })).ID;
  let heldLease = '';
  return {
    name,
    url,
    hold: async (_, project) => claim(project, (heldLease = await grant()), true),
    lose: (_, project) => claim(project, heldLease, false),
    async cycle(_, project) {
      const ID = await grant();
      await claim(project, ID, true);
      await renew(ID);
      await etcd.leaseClient.leaseRevoke({ ID });
    },
  };
}

/** The row lock's statements with no server in between. `url` is only for the benchmark's idle connections. */
export async function throughPg(name: string, { url }: Contender, stage: Stage): Promise<Contender> {
  const pool = new pg.Pool({ connectionString: await stage.newDatabase(), max: 16, idleTimeoutMillis: 0 });
  stage.onClear(() => pool.end());
  await pool.query(CREATE_TABLE);
  const claim = async (project: string, shouldWin: boolean): Promise<string[]> => {
    const held = [project, 'production', randomUUID()];
    const values = [...held, REQUEST.version, REQUEST.actor];
    expectOutcome((await pool.query({ name: 'claim', text: CLAIM, values })).rowCount === 1, shouldWin);
    return held;
  };
  return {
    name,
    url,
    hold: (_, project) => claim(project, true),
    lose: (_, project) => claim(project, false),
    async cycle(_, project) {
      const values = await claim(project, true);
      await pool.query({ name: 'renew', text: RENEW, values });
      await pool.query({ name: 'release', text: RELEASE, values });
    },
  };
}
