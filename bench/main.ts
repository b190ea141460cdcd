import { cpus, totalmem } from 'node:os';
import { PostgresServer } from '../test/support/postgres-server.js';
import { client } from './scenarios/client.js';
import { contention } from './scenarios/contention.js';
import { disk } from './scenarios/disk.js';
import { fleet } from './scenarios/fleet.js';
import { history } from './scenarios/history.js';
import { locks } from './scenarios/locks.js';
import { jwt } from './scenarios/jwt.js';
import { logs } from './scenarios/logs.js';
import { stats } from './scenarios/stats.js';
import { policies } from './scenarios/policies.js';
import { http, modes, peers, slowCommits, throughput } from './scenarios/throughput.js';
import { Stage } from './stage.js';

const SCENARIOS: Record<string, (stage: Stage) => Promise<void>> = {
  throughput,
  http,
  'slow-commits': slowCommits,
  peers,
  modes,
  fleet,
  contention,
  locks,
  history,
  stats,
  disk,
  logs,
  jwt,
  client,
  policies,
};

const asked = process.argv.slice(2);
const names = asked.includes('all') ? Object.keys(SCENARIOS) : asked.length > 0 ? asked : ['throughput'];
if (!names.every((name) => Object.hasOwn(SCENARIOS, name))) {
  console.error(`Usage: npm run bench -- [all | ${Object.keys(SCENARIOS).join(' ')}]`);
  process.exit(64);
}

console.log(
  `${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
const postgres = await PostgresServer.start();
let stage: Stage | undefined;
const clearUp = async (): Promise<void> => {
  await stage?.clear().finally(() => postgres.destroy());
};
process.once('SIGINT', () => void clearUp().finally(() => process.exit(130)));
try {
  for (const name of names) {
    await stage?.clear();
    stage = new Stage(postgres);
    await SCENARIOS[name]!(stage);
  }
} finally {
  await clearUp();
}
