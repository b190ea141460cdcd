import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { ADMIN_TOKEN } from '../support/api.js';
import { useServer } from './fixture.js';

const t = useServer();

test('compose passes on every setting of the server, except those that the image fixes', async () => {
  const settings = (await t.cli(['serve', '--help'])).stdout.match(/^ {2}SHIPLOCK_\w+/gm)!;
  const { environment } = parse(readFileSync('docker-compose.yml', 'utf8')).services.shiplock;
  const dropped = settings.map((name) => name.trim()).filter((name) => !(name in environment));
  expect(dropped).toEqual(['SHIPLOCK_HOST', 'SHIPLOCK_PORT', 'SHIPLOCK_DATA_DIR']);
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
