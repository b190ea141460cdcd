import { jest } from '@jest/globals';
import { listAll } from '../../src/cli/list-all.js';
import { useServer } from './fixture.js';

const t = useServer();
const cli = (command: string, ...args: string[]) => t.cli([command, t.project, ...args]);

test('deployments filters by kind and version', async () => {
  await t.api.deploy(t.project, { version: 'v1' });
  await t.api.deploy(t.project, { version: 'v1', kind: 'task' });
  await t.api.deploy(t.project, { version: 'v2' });
  const rows = async (...filters: string[]) =>
    (await cli('deployments', ...filters)).stdout
      .match(/(deploy|task) +v\d/g)
      ?.map((row) => row.replace(/ +/, ' '));
  expect(await rows('--kind', 'deploy')).toEqual(['deploy v2', 'deploy v1']);
  expect(await rows('--version', 'v1')).toEqual(['task v1', 'deploy v1']);
});

test('status lists a destroyed environment only with --all', async () => {
  await t.api.deploy(t.project, { environment: 'kept' });
  await t.api.deploy(t.project, { environment: 'gone' });
  await t.api.deploy(t.project, { environment: 'gone', kind: 'destroy' });
  const { stdout } = await cli('status', '-e', '*');
  expect(stdout).toContain('kept');
  expect(stdout).not.toContain('gone');
  expect((await cli('status', '--all')).stdout).toMatch(/gone +destroyed[^]*kept/);
  expect((await cli('status', '-e', 'gone')).stdout).toContain('it was destroyed');
});

test('audit shows and finds who acted', async () => {
  const ci = await t.api.withToken('deployer');
  await t.api.cancel(await ci.claim(t.project, { actor: 'ana' }));
  const { stdout } = await cli('audit', '--principal', 'admin');
  expect(stdout.trim().split('\n').slice(1)).toEqual([
    expect.stringMatching(/CancellationRequested .* admin +- /),
  ]);
  expect((await cli('audit', '--by', 'admin')).stdout).toBe(stdout);
  expect((await cli('audit', '--by', 'ana')).stdout.match(/Publish\w+|Cancel\w+/g)).toEqual([
    'PublishRequested',
  ]);
});

test('a list that leaves out a damaged project warns once', async () => {
  const stderr = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  t.cleanUp(() => stderr.mockRestore());
  const page = async ({ cursor }: { cursor?: string }) => ({
    items: [cursor],
    next: cursor ? null : '1',
    quarantined: ['blog'],
  });
  const items = [];
  for await (const item of listAll(page, {})) items.push(item);
  expect(items).toHaveLength(2);
  expect(stderr.mock.calls).toEqual([[expect.stringMatching(/leaves out blog.*shiplock rebuild/)]]);
});
