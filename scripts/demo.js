// Shows the triple publish as it went, then sends it to a real server that lives only as long as this script.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const CLI = 'dist/src/cli/main.js';
const EXAMPLE = 'examples/triple-publish.csv';

const dataDir = await mkdtemp(join(tmpdir(), 'shiplock-demo-'));
const token = randomUUID();
// None of the user's own settings, so that the demo cannot reach a real server or database.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('SHIPLOCK_'))),
  SHIPLOCK_DATA_DIR: dataDir,
  SHIPLOCK_PORT: '0',
  SHIPLOCK_ADMIN_TOKEN: token,
  SHIPLOCK_TOKEN: token,
  SHIPLOCK_LOG_LEVEL: 'silent',
};
const server = spawn(process.execPath, [CLI, 'serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] });
const stopped = once(server, 'exit');
// The children get the signal too, and their ending leads to the clean-up below.
process.on('SIGINT', () => {});

try {
  const [url] = await Promise.all([listening(), shiplock('replay', EXAMPLE)]);
  env.SHIPLOCK_URL = url;
  await shiplock('replay', EXAMPLE, '--live');
  const audit = await fetch(`${url}/v1/audit?type=PublishRejected`, {
    headers: { authorization: `Bearer ${token}` },
  });
  await shiplock('explain', (await audit.json()).items[0].requestId);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  server.kill();
  await stopped;
  await rm(dataDir, { recursive: true, force: true });
}

function listening() {
  let said = '';
  return new Promise((resolve, reject) => {
    server.stderr.setEncoding('utf8').on('data', (text) => {
      const url = /Listening on (http:\S+?),/.exec((said += text))?.[1];
      if (url) resolve(url);
    });
    stopped.then(() => reject(new Error(`The server did not start. ${said}`)));
  });
}

async function shiplock(...args) {
  console.log(`\n$ shiplock ${args.join(' ')}`);
  const [code] = await once(spawn(process.execPath, [CLI, ...args], { env, stdio: 'inherit' }), 'exit');
  if (code !== 0) throw new Error(`shiplock ${args[0]} failed.`);
}
