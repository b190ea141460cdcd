import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bodyOf } from '../support/api.js';
import { useServer } from './fixture.js';

const EXAMPLE = fileURLToPath(new URL('../../examples/policies.yaml', import.meta.url));
const t = useServer();
const stored = async () => bodyOf(await t.api.get('/v1/policies')).items.map(({ name }) => name);

function fileWith(text: string) {
  const file = join(t.directory, 'policies.yaml');
  writeFileSync(file, text);
  return file;
}

test('the example is tried, applied and shown as its page says', async () => {
  const ci = await t.api.withToken('deployer', { teams: ['ci'] });
  await ci.deploy('acme/web', { version: 'v1' });
  const tried = await t.cli(['policy', 'try', EXAMPLE, '--since', '30d']);
  expect(tried.stdout).toMatch(
    /Tried on 1 request [^]*1 request would have been refused\n +1 by policy production, rule after\n.*acme\/web \(production\) +version v1/,
  );

  const dryRun = await t.cli(['policy', 'apply', EXAMPLE, '--dry-run']);
  expect(dryRun.stdout).toMatch(/\+ add production\n[^]*5 to add[^]*Nothing was applied/);
  expect(dryRun.stdout).toContain('No environment exists yet for: staging, database-migrations.');
  expect(await stored()).toEqual([]);
  expect(await t.cli(['policy', 'apply', EXAMPLE])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Applied.\n$/),
  });
  expect((await t.cli(['policy', 'list'])).stdout).toMatch(
    /database-migrations +acme\/db +production .*locks, holdOnFailure/,
  );
  expect((await t.cli(['policy', 'show', 'acme/db'])).stdout).toMatch(
    /database-users\n +because +it covers project acme\/\* and environment production[^]*needs 1 approval from team:release/,
  );

  expect((await ci.publish('acme/web', { environment: 'prod' })).body.rule).toBe('onlyEnvironments');
  expect((await ci.publish('acme/web', { environment: 'preview-42' })).status).toBe(201);
  await ci.deploy('acme/web', { version: 'v2', environment: 'staging' });
  expect((await ci.claim('acme/web', { from: 'staging' })).deployment).toMatchObject({
    version: 'v2',
    waitingFor: 'approval',
  });
  const page = readFileSync(new URL('../../docs/policies.md', import.meta.url), 'utf8');
  const example = readFileSync(EXAMPLE, 'utf8');
  expect(page).toContain(example.slice(example.indexOf('\npolicies:')));
});

test('a policy that is not in the file stays, unless --prune is given', async () => {
  const { project } = t;
  const admin = await t.api.withToken('admin', { projects: [project] });
  const apply = (...args: string[]) => t.cli(['policy', 'apply', ...args], { SHIPLOCK_TOKEN: admin.token! });
  const policies = ['a', 'b'].map((name) => ({ name, project, deployers: ['ci'] }));
  bodyOf(await admin.send('POST', '/v1/policies', { policies }));
  const before = await stored();
  const file = fileWith(`policies: [{ name: a, project: ${project}, deployers: [ci, ana] }]`);

  const { stdout } = await apply(file, '--dry-run');
  expect(stdout).toMatch(/~ change a\n[^]*- deployers: \["ci"\]\n +\+ deployers: \["ci","ana"\]/);
  expect(stdout).toContain('Not in the file, and kept: b.');
  expect(JSON.parse((await apply(file, '--json')).stdout)).toMatchObject({ applied: true, kept: ['b'] });
  expect(
    await apply(file, '--prune', '--if-unchanged', /--if-unchanged (\S+)/.exec(stdout)![1]),
  ).toMatchObject({ code: 75 });
  expect(await stored()).toEqual(before);

  expect((await apply(file, '--prune')).stdout).toMatch(/- remove b\n[^]*1 to remove, 1 unchanged/);
  expect(await stored()).toEqual(before.filter((name) => name !== 'b'));

  const tooWide = await apply(fileWith(`policies: [{ name: c, project: ${project} }, { name: d }]`));
  expect(tooWide).toMatchObject({ code: 77, stderr: expect.stringContaining('"d"') });
  expect(await stored()).not.toContain('c');
});

test('a mistake in the file is named with its line', async () => {
  const file = fileWith('policies:\n  - name: a\n    aprovals: { count: 1 }\n');
  expect(await t.cli(['policy', 'apply', file])).toMatchObject({
    code: 64,
    stderr: `shiplock: ${file}:3: policies[0].aprovals is not a known field.\n`,
  });
});

test('a file that is far too large is refused without being read', async () => {
  const file = fileWith('');
  // It takes no room on the disk, and is more than Node would read at once.
  truncateSync(file, 2 ** 32);
  expect(await t.cli(['policy', 'try', file])).toMatchObject({
    code: 64,
    stderr: expect.stringContaining('larger than 1 MB'),
  });
});

test('an editor gets the schema without a token', async () => {
  const { status, body } = await t.api.as(null).get('/policies.schema.json');
  const policy = body.properties.policies.items;
  expect([status, policy.required, policy.additionalProperties]).toEqual([200, ['name'], false]);
  expect(policy.properties.approvals.properties.count).toMatchObject({ type: 'integer', minimum: 1 });
  expect(JSON.parse((await t.cli(['policy', 'schema'])).stdout)).toEqual(body);
});
