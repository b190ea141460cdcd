import { newDatabase, protect } from '../locks/fixture.js';
import { execute } from './execute.js';
import { useServer } from './fixture.js';

const t = useServer();

async function withRecipe(script: string, variables?: object) {
  const source = `import { publishApp } from './examples/recipes/backend.mjs'; ${script}`;
  return JSON.parse(
    (await execute(t, [process.execPath, '--input-type=module', '-e', source], variables)).stdout,
  );
}

const click = (request: object, variables?: object) =>
  withRecipe(
    `console.log(JSON.stringify(await publishApp(${JSON.stringify({ app: t.project, ...request })}, () => {})))`,
    variables,
  );

test('it deploys once for three clicks, and tells no one of a failure', async () => {
  const answers = await withRecipe(`
    let answered = 0;
    async function deploy() {
      while (answered < 2) await new Promise((resolve) => setTimeout(resolve, 10));
      return 'https://shop.example.com';
    }
    const click = () => publishApp({ app: '${t.project}', slug: '${t.project}', version: '1' }, deploy).finally(() => answered++);
    console.log(JSON.stringify(await Promise.all([click(), click(), click()])));
  `);
  expect(answers.map(({ state }: any) => state).sort()).toEqual(['published', 'publishing', 'publishing']);
  expect(await t.latest()).toMatchObject({ status: 'succeeded', url: 'https://shop.example.com' });
});

test.each([
  ['deploy', 'v9', 'publishing', true],
  ['deploy', 'v8', 'publishing', false],
  ['task', 'v9', 'busy', false],
  ['destroy', 'v9', 'busy', false],
])('a click for v9 during a %s of %s is %s', async (kind, version, state, hasYourChanges) => {
  await t.api.claim(t.project, { kind, version });
  expect(await click({ version: 'v9' })).toMatchObject({ state, hasYourChanges });
});

test('it says "later" only where waiting helps', async () => {
  expect(await click({ slug: 'My Shop!' })).toMatchObject({
    state: 'rename',
    message: expect.stringContaining('slug'),
  });
  expect((await click({ version: 'v'.repeat(300) })).state).toBe('refused');
  expect((await click({}, { SHIPLOCK_TOKEN: 'wrong' })).state).toBe('refused');
  await t.api.send('PUT', '/v1/freezes/now', { project: t.project, reason: 'stocktaking' });
  expect((await click({})).state).toBe('later');
});

test('a busy lock is "later", and names no other app, whether or not the token may see it', async () => {
  const database = newDatabase();
  const { shop, migrate } = database;
  await protect(t.api, database);
  await t.api.claim(migrate);
  const { token } = await t.api.withToken('deployer', { projects: [shop] });
  for (const answer of await Promise.all([
    click({ app: shop }),
    click({ app: shop }, { SHIPLOCK_TOKEN: token }),
  ]))
    expect(answer).toEqual({ state: 'later', message: expect.not.stringContaining(migrate) });
});
