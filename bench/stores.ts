import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Shiplock as Client } from '../src/client/index.js';
import type { Connection } from './connection.js';
import {
  complete,
  heartbeat,
  newStorage,
  publish,
  type Shiplock,
  startShiplock,
} from './contenders/shiplock.js';
import { repeat } from './load.js';
import type { Stage } from './stage.js';

/** A server with a history, and landmarks in it to ask about. */
export interface Stocked extends Shiplock {
  readonly events: number;
  /** Just after the oldest tenth of the project `shop`. */
  readonly early: string;
  readonly oldRequestId: string;
  readonly oldDeploymentId: string;
  /** The stored policies, as a file. */
  readonly policyFile: string;
  /** A file with a policy for every project, which is only tried. */
  readonly trialFile: string;
  /** The token of a person who may approve deploys of the project `guarded`. */
  readonly approverToken: string;
}

export interface Sizes {
  readonly shopEvents: number;
  readonly projects: number;
  readonly environments: number;
}

const SHOP_EVENTS = Number(process.env.BENCH_EVENTS ?? 1_000_000);
export const LARGE_STORE: Sizes = { shopEvents: SHOP_EVENTS, projects: SHOP_EVENTS / 20, environments: 5000 };

const POLICIES = [
  {
    name: 'guarded',
    project: 'guarded',
    environment: 'production',
    after: { environment: 'staging' },
    approvals: { count: 1 },
    locks: { database: 'exclusive' as const },
  },
];
const TRIED_POLICIES = [
  { name: 'everywhere', after: { environment: 'staging' }, locks: { database: 'shared' } },
];

const CLIENTS = 64;
/** Each deploy has a request, a claim, two heartbeats and an ending; every other one meets a rejected rival. */
const EVENTS_PER_DEPLOY = 6;

async function deploy(
  connection: Connection,
  project: string,
  environment: string,
  turn: number,
): Promise<void> {
  const body = {
    version: (turn * 2654435761).toString(16),
    actor: `pipeline-${turn % 23}`,
    runUrl: `https://ci.example/runs/${turn}`,
    metadata: turn % 5 ? undefined : { branch: `change-${turn}`, files: turn % 40 },
  };
  const claim = await publish(connection, project, { environment, body });
  await heartbeat(connection, claim);
  if (turn % 2) await publish(connection, project, { environment, expected: 409 });
  await heartbeat(connection, claim);
  await complete(connection, claim, turn % 17 === 16 ? 'failed' : 'succeeded');
}

/** Fills a new store through the API: one long-lived project, one with many environments, and many small ones. */
export async function stock(stage: Stage, { shopEvents, projects, environments }: Sizes): Promise<Stocked> {
  const shiplock = await startShiplock(stage, await newStorage(stage));
  const deployShop = (deploys: number): Promise<number> =>
    repeat(
      shiplock,
      deploys,
      (connection, client, turn) =>
        deploy(connection, 'shop', client ? `preview-${client}` : 'production', turn),
      CLIENTS,
    );
  const deploys = Math.ceil(shopEvents / EVENTS_PER_DEPLOY);

  await repeat(shiplock, 2, (connection, _, turn) => deploy(connection, 'shop', 'production', turn), 1);
  await repeat(shiplock, 1, (connection) => deploy(connection, 'shop', 'archive', 1), 1);
  await deployShop(deploys * 0.1);
  const early = new Date().toISOString();
  await deployShop(deploys * 0.9);
  await repeat(shiplock, environments, (connection, _, turn) =>
    deploy(connection, 'previews', `pr-${turn}`, turn),
  );
  await repeat(shiplock, projects, (connection, _, turn) =>
    deploy(connection, `team-${turn % 97}%2Fapp-${turn}`, 'production', turn),
  );
  await repeat(shiplock, 1, (connection) => deploy(connection, 'guarded', 'staging', 1), 1);
  const admin = new Client({ url: shiplock.url, token: shiplock.token });
  await admin.applyPolicies({ policies: POLICIES });
  const approver = await admin.createToken({ name: 'approver', role: 'deployer', person: 'approver' });
  await shiplock.settle();
  // Autovacuum would have done this long ago in a store that took months to fill.
  const { SHIPLOCK_DATABASE_URL: databaseUrl } = shiplock.variables;
  if (databaseUrl) await stage.sql('vacuum analyze', databaseUrl);

  const read = async (path: string) => {
    const response = await fetch(shiplock.url + path, {
      headers: { authorization: `Bearer ${shiplock.token}` },
    });
    return (await response.json()).items[0];
  };
  const rejection = await read('/v1/audit?project=shop&type=PublishRejected&order=asc&limit=1');
  return {
    ...shiplock,
    events: (await read('/v1/audit?limit=1')).id,
    early,
    oldRequestId: rejection.requestId,
    oldDeploymentId: rejection.data.blockedBy.deploymentId,
    policyFile: writePolicies(stage, POLICIES),
    trialFile: writePolicies(stage, TRIED_POLICIES),
    approverToken: approver.token,
  };
}

function writePolicies(stage: Stage, policies: object[]): string {
  const file = join(stage.newFolder(), 'policies.json');
  writeFileSync(file, JSON.stringify({ policies }));
  return file;
}
