import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { ADMIN_TOKEN } from '../support/api.js';
import { useServer } from './fixture.js';

const t = useServer();

const service = parse(readFileSync('docker-compose.yml', 'utf8')).services.shiplock;

test('compose has every setting of the server', async () => {
  const settings = (await t.cli(['serve', '--help'])).stdout.match(/(?<=^ {2})SHIPLOCK_\w+/gm)!;
  expect(Object.keys(service.environment).sort()).toEqual(settings.sort());
});

test('compose mounts the configuration file where the server looks, and passes on its secrets', () => {
  const { target } = service.volumes.find(({ source }) => source.includes('SHIPLOCK_CONFIG'));
  expect(service.environment.SHIPLOCK_CONFIG).toBe(`\${SHIPLOCK_CONFIG:+${target}}`);
  expect(service.env_file).toMatchObject([{ path: '.env' }]);
});

test("the CLI beside a server uses the server's admin token, for that machine only", async () => {
  const variables = {
    SHIPLOCK_TOKEN: undefined,
    SHIPLOCK_ADMIN_TOKEN: ADMIN_TOKEN,
    SHIPLOCK_DATA_DIR: t.directory,
  };
  expect((await t.cli(['token', 'list'], variables)).code).toBe(0);
  expect(await t.cli(['token', 'list', '--url', 'https://shiplock.test'], variables)).toMatchObject({
    code: 77,
    stderr: expect.stringContaining('Set SHIPLOCK_TOKEN'),
  });
});
