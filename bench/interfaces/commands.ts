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
    node(`shiplock ${command.replace(/ (req_|dep_|20\d\d-|\/)\S+| \S{60,}/g, ' …')}`, [
      CLI,
      ...command.split(' '),
    ]);

  const justBefore = new Date(Date.parse(store.early) - 20).toISOString();
  const commands = [
    'run shop --version v1 -- true',
    'run shop --version v1 --log -- echo deployed',
    'logs shop',
    'watch shop',
    'status',
    'status shop',
    `status shop --at ${store.early}`,
    'deployments shop',
    `deployments --format csv --since ${justBefore} --until ${store.early}`,
    'stats --since 30d',
    'approvals',
    'locks',
    'policy list',
    'policy show guarded',
    `policy apply ${store.policyFile}`,
    `policy try ${store.trialFile}`,
    'whoami',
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
    'token rotate timing',
    'token list',
    'token revoke timing',
  ];
  await node('Bare Node', ['-e', '']);
  for (const command of commands) await shiplock(command);
  const { deployment } = JSON.parse(await shiplock(`rollback shop --to ${store.oldDeploymentId} --json`));
  await shiplock(`force-release shop ${deployment.id} --reason timing`);
  const handle = await shiplock('claim short-lived');
  await shiplock(`release ${handle.trim()} --outcome succeeded`);
  await shiplock('erase short-lived --reason timing --confirm short-lived');

  const client = new Client({ url: store.url, token: store.token });
  timings['SDK: withClaim'] = await millisecondsOf(() =>
    client.withClaim('shop', 'production', {}, async () => {}),
  );
  timings['SDK: withClaim, with a log'] = await millisecondsOf(() =>
    client.withClaim('shop', 'production', {}, async (claim) => claim.log('A line of output.\n')),
  );
  return timings;
}
