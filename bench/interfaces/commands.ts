import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Shiplock as Client } from '../../src/client/index.js';
import { CLI } from '../../test/support/process.js';
import { millisecondsOf } from '../load.js';
import type { Stocked } from '../stores.js';
import type { Timings } from './routes.js';

/** One run of each client command, and of the SDK's main call. */
export async function timeCommands(store: Stocked): Promise<Timings> {
  const node = (args: string[]): Promise<number> =>
    millisecondsOf(() =>
      promisify(execFile)(process.execPath, args, {
        env: { ...process.env, ...store.variables },
        maxBuffer: Infinity,
      }),
    );
  const commands = [
    'run shop --version v1 -- true',
    'status',
    'status shop',
    `status shop --at ${store.early}`,
    'deployments shop',
    'audit shop',
    `explain ${store.oldRequestId}`,
    'publish shop --version v2',
    'cancel shop',
    'freeze timing --reason timing',
    'freezes',
    'unfreeze timing',
    'token list',
  ];
  const timings: Timings = { 'Bare Node': await node(['-e', '']) };
  for (const command of commands)
    timings[`shiplock ${command.replace(/ (req_|20\d\d-)\S+/, ' …')}`] = await node([
      CLI,
      ...command.split(' '),
    ]);

  const client = new Client({ url: store.url, token: store.token! });
  timings['SDK: withClaim'] = await millisecondsOf(() =>
    client.withClaim('shop', 'production', {}, async () => {}),
  );
  return timings;
}
