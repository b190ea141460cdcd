import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Shiplock as Client } from '../../src/client/index.js';
import { CLI } from '../../test/support/process.js';
import { millisecondsOf } from '../load.js';
import type { Stocked } from '../stores.js';
import type { Timings } from './routes.js';

/** One run of each client command that ends by itself, and of the SDK's main call. */
export async function timeCommands(store: Stocked): Promise<Timings> {
  const timings: Timings = {};
  const node = async (name: string, args: string[]): Promise<string> => {
    const options = { env: { ...process.env, ...store.variables }, maxBuffer: Infinity };
    const startedAt = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, args, options);
    timings[name] = performance.now() - startedAt;
    return stdout;
  };
  const shiplock = (command: string): Promise<string> =>
    node(`shiplock ${command.replace(/ (req_|dep_|20\d\d-)\S+/g, ' …')}`, [CLI, ...command.split(' ')]);

  const justBefore = new Date(Date.parse(store.early) - 20).toISOString();
  const commands = [
    'run shop --version v1 -- true',
    'watch shop',
    'status',
    'status shop',
    `status shop --at ${store.early}`,
    'deployments shop',
    'audit shop',
    `explain ${store.oldRequestId}`,
    `export shop --since ${justBefore} --until ${store.early}`,
    'publish shop --version v2',
    'cancel shop',
    'slug reserve previews timing',
    'slug release previews timing',
    'freeze timing --reason timing',
    'freezes',
    'unfreeze timing',
    'token create timing --role viewer',
    'token list',
    'token revoke timing',
  ];
  await node('Bare Node', ['-e', '']);
  for (const command of commands) await shiplock(command);
  const { deployment } = JSON.parse(await shiplock(`rollback shop --to ${store.oldDeploymentId} --json`));
  await shiplock(`force-release shop ${deployment.id} --reason timing`);

  const client = new Client({ url: store.url, token: store.token! });
  timings['SDK: withClaim'] = await millisecondsOf(() =>
    client.withClaim('shop', 'production', {}, async () => {}),
  );
  return timings;
}
