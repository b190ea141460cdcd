import { newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

const cluster = useReplicas();
const BRANCHES = [
  'fix/#42-login',
  'feat/größe',
  'a,b',
  '100%',
  '100x',
  `it's"$(id)"<b>&=;`,
  '功能/新',
  'x'.repeat(255),
];
const list = async (query) => (await cluster.api.get(`/v1/environments?${new URLSearchParams(query)}`)).body;
const namesIn = ({ items }) => items.map(({ environment }) => environment);

describe('any git branch name', () => {
  const project = newProject();
  beforeAll(async () => {
    for (const environment of BRANCHES) await cluster.api.deploy(project, { environment, version: 'v1' });
  });

  test.each(BRANCHES)('%s is an environment of its own', async (environment) => {
    expect(await cluster.api.environment(project, environment)).toMatchObject({
      environment,
      live: { fence: 1 },
    });
    expect(await cluster.api.audit(project, { environment })).toHaveLength(3);
  });

  test('can end a page', async () => {
    const seen = [];
    for (
      let page = await list({ project, limit: 1 });
      ;
      page = await list({ project, limit: 1, cursor: page.next })
    ) {
      seen.push(...namesIn(page));
      if (!page.next) break;
    }
    expect(seen.sort()).toEqual(BRANCHES.toSorted());
  });

  test('is text in a pattern', async () => {
    expect(namesIn(await list({ project, environment: '*%' }))).toEqual(['100%']);
  });

  test('is the same in capitals, and with its accents written apart', async () => {
    expect((await cluster.api.environment(project, 'Feat/Größe'.normalize('NFD'))).live.version).toBe('v1');
  });

  test('can be frozen, and be the scope of a token', async () => {
    const deployer = await cluster.api.withToken('deployer', { environments: ['fix/#*'] });
    await deployer.send('PUT', '/v1/freezes/stop', { reason: 'stop', project, environment: 'fix/#42-*' });
    expect((await deployer.publish(project, { environment: 'fix/#42-login' })).status).toBe(423);
    expect((await deployer.publish(project, { environment: 'feat/größe' })).status).toBe(403);
  });
});

test.each(['two words', 'line\nbreak', 'a*', 'a\\b', '-e', '.hidden', 'x'.repeat(256)])(
  '%j is refused, as git does',
  async (environment) => {
    expect((await cluster.api.publish(newProject(), { environment })).body).toMatchObject({
      status: 400,
      field: 'environment',
    });
  },
);
