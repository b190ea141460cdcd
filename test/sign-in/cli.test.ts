import { jest } from '@jest/globals';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { existsSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bodyOf, newProject } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { CLI, runShiplock, ShiplockProcess } from '../support/process.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { useSite } from './site.js';

jest.setTimeout(90_000);

const site = useSite();
const cleanUp = useCleanUp();

function newMachine() {
  const home = mkdtempSync(join(site.folder, 'home-'));
  const folder = join(home, 'logins');
  const variables = {
    SHIPLOCK_URL: site.url,
    SHIPLOCK_LOGIN_DIR: folder,
    SHIPLOCK_DATA_DIR: home,
    SHIPLOCK_RETRY_FOR: '0',
  };
  const file = () => join(folder, readdirSync(folder)[0]!);
  const start = (...args: string[]) => {
    const command = new ShiplockProcess(args, variables);
    cleanUp(() => command.stop());
    return command;
  };
  return {
    ...{ home, folder, variables, file, start },
    run: (args: string[], more = {}) => runShiplock(args, { ...variables, ...more }),
    session: () => site.cluster.via(1).as(JSON.parse(readFileSync(file(), 'utf8')).token),
    async login(account: 'deployer' | 'colleague' = 'deployer') {
      const command = start('login');
      const [code] = await command.says(/[A-Z]{4}-[A-Z]{4}-[A-Z]{4}/);
      bodyOf(await (await site.signIn(account)).send('POST', '/auth/login/confirm', { code }));
      return command.exited;
    },
  };
}

test('login keeps a private token for that server alone, and logout ends it there', async () => {
  const machine = newMachine();
  const { code, stdout, stderr } = await machine.login();
  expect([code, stderr]).toEqual([0, expect.stringContaining(`open ${site.url}/login`)]);
  expect(stdout).toContain('as company:deployer@example.com (deployer)');
  expect([machine.folder, machine.file()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  const session = machine.session();
  expect(stdout + stderr).not.toContain(session.token);

  const [own, withToken, elsewhere] = await Promise.all([
    machine.run(['whoami', '--url', `${site.url}/`]),
    machine.run(['whoami', '--json'], { SHIPLOCK_TOKEN: site.cluster.api.token }),
    // The same server would accept the token, if it were sent to its other address.
    machine.run(['whoami', '--url', site.cluster.api.url]),
  ]);
  expect(own.stdout).toMatch(/^Person +deployer@example\.com$/m);
  expect(JSON.parse(withToken.stdout).name).toBe('admin');
  expect(elsewhere.code).toBe(77);

  expect((await machine.run(['logout'])).stdout).toContain('is signed out');
  expect([readdirSync(machine.folder), (await session.get('/v1/whoami')).status]).toEqual([[], 401]);
});

test('a deploy outlasts its session, and an agent follows the next login', async () => {
  const machine = newMachine();
  await machine.login();
  const first = machine.session();
  const agent = new Client({ name: 'agent', version: '1' });
  cleanUp(() => agent.close());
  await agent.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env: machine.variables }),
  );
  const project = newProject();
  const ask = (): Promise<any> => agent.callTool({ name: 'check_status', arguments: { project } });

  site.cluster.clock.advance(8 * 3600 - 10);
  const go = join(machine.home, 'go');
  const script = 'echo started >&2; until [ -f "$0" ]; do sleep 0.05; done';
  const deploy = machine.start('run', project, '--', 'sh', '-c', script, go);
  const [handed] = await Promise.all([machine.run(['claim', newProject()]), deploy.says(/^started/m)]);
  expect((await ask()).isError).toBeFalsy();
  site.cluster.clock.advance(10);
  expect(await machine.run(['whoami'])).toMatchObject({
    code: 77,
    stderr: expect.stringContaining('shiplock login'),
  });
  expect((await ask()).isError).toBe(true);
  writeFileSync(go, '');
  const ends = [deploy.exited, machine.run(['release', handed.stdout, '--outcome', 'succeeded'])];
  expect(await Promise.all(ends)).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect((await site.cluster.api.environment(project)).live).toMatchObject({
    person: 'deployer@example.com',
  });

  await machine.login();
  expect((await ask()).isError).toBeFalsy();
  const terminals = () => site.sql('select from shiplock.sessions where login_code_hash is not null');
  expect([machine.session().token === first.token, (await terminals()).length]).toEqual([false, 2]);
  await machine.run(['logout']);
  expect(await terminals()).toEqual([]);
});

test('a logout that does not reach the server fails, and keeps the token', async () => {
  const machine = newMachine();
  const proxy = await TcpProxy.start(site.url);
  machine.variables.SHIPLOCK_URL = proxy.url;
  expect((await machine.login()).stderr).toContain('Go on only if');
  await proxy.close();
  expect(await machine.run(['logout'])).toMatchObject({
    code: 69,
    stderr: expect.stringContaining('still signed in'),
  });
  const file = machine.file();
  expect((await machine.run(['logout', '--local'])).stdout).toContain('lasts until it expires');
  expect(existsSync(file)).toBe(false);
});
