import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import which from 'which';
import { deploymentVariables } from '../../src/cli/supervise/variables.js';
import { ADMIN_TOKEN } from '../support/api.js';
import { describeIf } from '../support/database.js';
import { until } from '../support/until.js';
import { BRANCH_NAMES } from './branch-names.js';
import { execute } from './execute.js';
import { UNTIL_GO, useServer } from './fixture.js';

const t = useServer();
const hasTools = ['curl', 'jq'].every((tool) => which.sync(tool, { nothrow: true }));

const curl = (args: string[], variables: object = {}) =>
  execute(t, ['bash', 'examples/recipes/curl.sh', ...args], { LEASE_SECONDS: '9', ...variables });
const deploy = (script: string, variables?: object) =>
  curl([t.project, '1.0', 'sh', '-c', script], variables);

describeIf(hasTools, 'curl.sh', () => {
  test.each([
    [0, 'succeeded'],
    [3, 'failed'],
  ])('reports exit code %d as %s', async (code, status) => {
    expect((await deploy(`exit ${code}`)).code).toBe(code);
    expect(await t.latest()).toMatchObject({
      status,
      error: code ? `The command exited with code ${code}.` : null,
    });
  });

  test('claims nothing for a command that does not exist', async () => {
    expect((await curl([t.project, '1.0', './no-such-command'])).code).toBe(127);
    expect(await t.latest()).toBeUndefined();
  });

  test('keeps a rival out, and stops on a cancel with one signal', async () => {
    const first = deploy(`trap 'echo >> "$DIR/signals"' TERM; ${UNTIL_GO}`);
    await t.untilLines('began');
    expect(await deploy('echo deployed')).toMatchObject({ code: 75, stdout: '' });
    await t.api.cancel({ deployment: await t.latest() });
    await t.untilLines('signals');
    const { revision } = await t.latest();
    await until(async () => (await t.latest()).revision >= revision + 2);
    writeFileSync(join(t.directory, 'go'), '');
    expect((await first).code).toBe(80);
    expect((await t.latest()).status).toBe('cancelled');
    expect(t.lines('signals')).toHaveLength(1);
  });

  test.each(BRANCH_NAMES)(
    'gives its command the variables of `run` for %j, and no server secret',
    async (name) => {
      const secrets = { SHIPLOCK_ADMIN_TOKEN: ADMIN_TOKEN, SHIPLOCK_DATABASE_URL: ADMIN_TOKEN };
      const printVariables = [process.execPath, '-p', 'JSON.stringify(process.env)'];
      const { stdout } = await curl(['-e', name, t.project, name, ...printVariables], secrets);
      const deployment = await t.latest();
      expect(deployment).toMatchObject({
        environment: name.toLowerCase(),
        version: name,
        status: 'succeeded',
      });
      const variables = JSON.parse(stdout);
      expect(variables).toMatchObject(deploymentVariables(deployment));
      expect(Object.values(variables)).not.toContain(ADMIN_TOKEN);
      expect(existsSync(join(t.directory, 'ran'))).toBe(false);
    },
  );

  // A server answers so only after it has lost history, so a stand-in gives the answers.
  test.each([
    { granted: false, deployment: { status: 'queued' } },
    { status: 404, code: 'not_found' },
    { status: 401, code: 'unauthenticated' },
  ])('stops at the first heartbeat that gets %j', async (heartbeat) => {
    const calls: string[] = [];
    const server = createServer((request, response) => {
      const call = request.url!.split('/').pop()!;
      calls.push(call);
      response.end(
        JSON.stringify(call === 'heartbeat' ? heartbeat : { granted: true, deployment: { id: 'dep_1' } }),
      );
    }).listen(0, '127.0.0.1');
    t.cleanUp(() => server.close());
    await once(server, 'listening');
    const SHIPLOCK_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    expect((await deploy(UNTIL_GO, { SHIPLOCK_URL, LEASE_SECONDS: '19' })).code).toBe(76);
    expect(calls).toEqual(['publish', 'heartbeat', 'complete']);
  });
});
