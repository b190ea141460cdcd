import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';

const server = useReplicas();
const get = async (path: string, query: Record<string, string>, api = server.api) =>
  bodyOf(await api.get(`${path}?${new URLSearchParams(query)}`));

describe('what needs attention', () => {
  const listed = async (project: string) =>
    (await get('/v1/attention', { project })).items.map((item: any) => [
      item.reason,
      item.deployment.version,
    ]);
  const fail = async (project: string, body: object) =>
    server.api.complete(await server.api.claim(project, body), 'failed');

  it('keeps a failed deploy until another succeeds, however long that takes', async () => {
    const project = newProject();
    await fail(project, { version: 'v1' });
    await server.api.deploy(project, { kind: 'task' });
    server.clock.advance(30 * 86_400);
    expect(await listed(project)).toEqual([['failed', 'v1']]);
    await server.api.deploy(project);
    expect(await listed(project)).toEqual([]);
  });

  it('keeps a failed task through a deploy, until a task succeeds or a week has passed', async () => {
    const [redone, left] = [newProject(), newProject()];
    for (const project of [redone, left]) {
      await fail(project, { kind: 'task', version: 'migrate' });
      await server.api.deploy(project);
    }
    await server.api.deploy(redone, { kind: 'task' });
    expect([await listed(redone), await listed(left)]).toEqual([[], [['failed', 'migrate']]]);
    server.clock.advance(7 * 86_400);
    expect(await listed(left)).toEqual([]);
  });

  it('keeps a waiter that went silent when only the deploy before it succeeds', async () => {
    const project = newProject();
    const holder = await server.api.claim(project, { leaseSeconds: 3600 });
    server.clock.advance(1);
    await server.api.claim(project, { version: 'v2', onConflict: 'queue', leaseSeconds: 10 });
    server.clock.advance(11);
    await server.api.complete(holder);
    expect(await listed(project)).toEqual([['abandoned', 'v2']]);
  });

  it('lists a hold first, and a cancel only if the deploy had started', async () => {
    const [held, stopped, unstarted] = [newProject(), newProject(), newProject()];
    await server.api.complete(await server.api.claim(stopped, { version: 'v1' }), 'cancelled');
    await server.api.cancel(await server.api.claim(unstarted, { runBy: 'orchestrator' }));
    const claim = await server.api.claim(held, { version: 'v1', holdOnAbandon: true });
    server.clock.advance(301);
    await until(async () => (await listed(held)).length);
    await server.api.deploy(held, { override: 'The repair' });
    expect(await Promise.all([held, stopped, unstarted].map(listed))).toEqual([
      [['held', 'v1']],
      [['uncertain', 'v1']],
      [],
    ]);
    await server.api.forceRelease(claim);
    expect(await listed(held)).toEqual([]);
  });

  it('pages from the latest, with the total of what the token may see', async () => {
    const project = newProject();
    for (const environment of ['b,1', 'c', 'a']) {
      await fail(project, { environment });
      server.clock.advance(1);
    }
    const first = await get('/v1/attention', { project, limit: '2' });
    const second = await get('/v1/attention', { project, limit: '2', cursor: first.next });
    expect([first.total, second.total, second.next]).toEqual([3, 3, null]);
    expect([...first.items, ...second.items].map((item) => item.environment.environment)).toEqual([
      'a',
      'c',
      'b,1',
    ]);
    const scoped = await server.api.withToken('viewer', { projects: [project], environments: ['c'] });
    expect(await get('/v1/attention', {}, scoped)).toMatchObject({ total: 1 });
  });
});

describe('listing environments', () => {
  const project = newProject();
  const names = async (query: Record<string, string>) =>
    (await get('/v1/environments', { project, ...query })).items.map((each: any) => each.environment);

  beforeAll(async () => {
    const { api } = server;
    await api.deploy(project, { environment: 'a', version: '100%', actor: 'Jörg Müller' });
    await api.claim(project, { environment: 'b', version: 'v_2', leaseSeconds: 3600 });
    for (const environment of ['c', 'd']) await api.deploy(project, { environment, kind: 'destroy' });
    await api.deploy(project, { environment: 'd' });
    await api.send('PUT', '/v1/freezes/search', { reason: 'Black Friday', project, environment: 'd' });
  });

  it.each([
    ['MÜLLER', ['a']],
    ['mu\u0308ller jörg', ['a']],
    ['%', ['a']],
    ['v_2 running', ['b']],
    ['destroyed', ['c']],
    ['frozen friday', ['d']],
    ['müller running', []],
    ['\0', []],
  ])('searches for %j', async (search, expected) => {
    expect(await names({ search })).toEqual(expected);
  });

  it('leaves out, if asked, what was destroyed and not deployed again', async () => {
    expect(await names({ destroyed: 'false' })).toEqual(['a', 'b', 'd']);
    expect(await names({ destroyed: 'true' })).toEqual(['c']);
    expect(await names({})).toHaveLength(4);
  });
});
