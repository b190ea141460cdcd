import { bodyOf } from '../support/api.js';
import { HOUR, MINUTE, SECOND, useStats } from './fixture.js';

const t = useStats();
const ids = ({ items }: any) => items.map(({ deployment }: any) => deployment.id);

test('the worked case of the docs', async () => {
  const since = t.cluster.clock.iso();
  const v1 = await t.run('v1', 2 * MINUTE);
  const v2 = await t.run('v2', MINUTE, 'failed');
  t.pass(20 * MINUTE);
  const v3 = await t.run('v3', 4 * MINUTE);
  const v4 = await t.run('v4', 9 * MINUTE);
  t.pass(5 * MINUTE);
  const rollback = await t.rollBack(MINUTE);
  await t.run('migration', MINUTE, 'failed', { kind: 'task' });
  await t.run('v5', MINUTE, 'cancelled');
  t.pass(48 * HOUR);

  const until = new Date(Date.parse(since) + 48 * HOUR).toISOString();
  expect(await t.total({ since, until })).toMatchObject({
    succeeded: 3,
    failed: 1,
    rollbacks: 1,
    deploysPerDay: 1.5,
    failureRate: 0.25,
    rollbackRate: 0.25,
    duration: { count: 3, totalMs: 15 * MINUTE, medianMs: 4 * MINUTE, p95Ms: 9 * MINUTE },
    timeToRestore: { count: 2, totalMs: 30 * MINUTE, medianMs: 15 * MINUTE, p95Ms: 24 * MINUTE },
  });
  expect(ids(await t.samples('succeeded'))).toEqual([v4, v3, v1]);
  expect(ids(await t.samples('failed'))).toEqual([v2]);
  expect((await t.samples('restore')).items).toMatchObject([
    { ms: 6 * MINUTE, deployment: { id: rollback } },
    { ms: 24 * MINUTE, deployment: { id: v3 } },
  ]);
});

test('with no deploys there is no rate, which is not a rate of 0', async () => {
  await t.run('migration', MINUTE, 'succeeded', { kind: 'task' });
  await t.run('gone', MINUTE, 'failed', { kind: 'destroy' });
  expect(await t.total()).toMatchObject({
    succeeded: 0,
    failureRate: null,
    rollbackRate: null,
    duration: { count: 0, totalMs: 0, medianMs: null, p95Ms: null },
  });
});

test('a rehearsal counts for nothing', async () => {
  t.project = `_replay/${t.project}`;
  const holder = await t.claim();
  await t.cluster.api.publish(t.project);
  await t.end(holder);
  expect(await t.total()).toMatchObject({ succeeded: 0, collisions: { rejected: 0 } });
});

test('an abandoned deploy fails once if it had started, and not at all if it had not', async () => {
  const { api } = t.cluster;
  await api.forceRelease(await t.claim({ runBy: 'orchestrator' }));
  const started = await t.claim();
  await api.forceRelease(started);
  await api.complete(started);
  expect(await t.total()).toMatchObject({ succeeded: 0, failed: 1, failureRate: 1 });
});

describe('time to restore', () => {
  const restores = async () => (await t.samples('restore')).items.map(({ ms }: any) => ms / MINUTE);

  test('runs from the first of several failures, and only a deploy of that environment ends it', async () => {
    await t.run('v1', MINUTE, 'failed');
    await t.run('v2', 2 * MINUTE, 'failed');
    await t.run('v3', 3 * MINUTE, 'succeeded', { environment: 'staging' });
    await t.run('v3', 4 * MINUTE, 'succeeded', { kind: 'task' });
    expect(await restores()).toEqual([]);
    await t.run('v3', 5 * MINUTE);
    expect(await restores()).toEqual([14]);
  });

  test('runs from the bad success through a rollback that failed, which is no failed deploy', async () => {
    await t.run('v1');
    await t.run('v2');
    t.pass(10 * MINUTE);
    await t.rollBack(MINUTE, 'failed');
    await t.rollBack(2 * MINUTE);
    expect(await restores()).toEqual([13]);
    expect(await t.total()).toMatchObject({ failed: 0, rollbacks: 1, rollbackRate: 0.5 });
  });

  test('after a cancelled deploy, runs from that and not from the good version before it', async () => {
    await t.run('v1');
    t.pass(5 * HOUR);
    await t.run('v2', MINUTE, 'cancelled');
    await t.rollBack(2 * MINUTE);
    expect(await restores()).toEqual([2]);
  });

  test('is not measured across a destroy', async () => {
    await t.run('v1', MINUTE, 'failed');
    await t.run('gone', MINUTE, 'succeeded', { kind: 'destroy' });
    await t.run('v2', MINUTE);
    expect(await restores()).toEqual([]);
  });
});

test('the 95th percentile of 1 to 20 seconds is 19, and the median lies between the middle two', async () => {
  for (let seconds = 1; seconds <= 20; seconds++) await t.run(`v${seconds}`, seconds * SECOND);
  expect((await t.total()).duration).toEqual({
    count: 20,
    totalMs: 210_000,
    medianMs: 10_500,
    p95Ms: 19_000,
  });
});

test('a collision is a deploy that met another, and its sample is the rejection', async () => {
  const { api } = t.cluster;
  await t.run('v1', 0, 'succeeded', { sequence: 5 });
  expect((await api.publish(t.project, { sequence: 4 })).body.code).toBe('outdated');
  const holder = await t.claim();
  const { requestId } = (await api.publish(t.project, { actor: 'second tab' })).body;
  expect((await api.publish(t.project, { kind: 'task' })).status).toBe(409);
  await t.end(holder);
  expect((await t.total()).collisions).toEqual({ rejected: 1, queued: 0 });
  expect((await t.samples('rejected')).items).toMatchObject([
    { deployment: null, ms: null, rejection: { requestId, actor: 'second tab' } },
  ]);
});

test('pages of samples neither skip nor repeat, even within the samples of one event', async () => {
  for (const outcome of ['failed', 'succeeded', 'failed', 'succeeded']) await t.run('v', SECOND, outcome);
  const seen = [];
  for (let page: any; page?.next !== null; seen.push(...page.items))
    page = await t.samples('succeeded,failed,restore', { limit: 1, ...(page && { cursor: page.next }) });
  expect(seen.map(({ measure }) => measure).join(' ')).toBe(
    'restore succeeded failed restore succeeded failed',
  );
});

describe('by project and by environment', () => {
  const rows = ({ groups }: any) =>
    groups.map(({ name, succeeded }: any) => [name.replace(t.project, ''), succeeded]);
  const all = (by: string, more = {}) => ({ project: `${t.project}*`, by, ...more });
  beforeEach(async () => {
    for (const [suffix, environment] of [
      ['/a', 'staging'],
      ['/b', 'staging'],
      ['/b', 'production'],
      ['/b', 'production'],
      ['/b', 'production'],
    ])
      await t.run('v', MINUTE, 'succeeded', { project: t.project + suffix, environment });
  });

  test('the busiest come first, and the total includes those left out', async () => {
    expect(rows(await t.stats(all('environment')))).toEqual([
      ['production', 3],
      ['staging', 2],
    ]);
    const cut = await t.stats(all('project', { limit: 1 }));
    expect([rows(cut), cut.hasMore, cut.total.succeeded]).toEqual([[['/b', 4]], true, 5]);
  });

  test.each([
    [() => ({ projects: [`${t.project}/a`] }), [['/a', 1]]],
    [() => ({ environments: ['production'] }), [['/b', 3]]],
  ])('a token counts and lists only its scope (%#)', async (scope, expected) => {
    const viewer = await t.cluster.api.withToken('viewer', scope());
    const stats = await t.stats(all('project'), viewer);
    expect([rows(stats), stats.total.succeeded]).toEqual([expected, expected[0][1]]);
    expect((await t.samples('succeeded', { project: `${t.project}*` }, viewer)).items).toHaveLength(
      stats.total.succeeded,
    );
  });
});

test('slugs are listed by name, page by page, for the project that owns them now', async () => {
  const { api } = t.cluster;
  const path = (project: string) => `/v1/projects/${project}/slugs`;
  for (const slug of ['c', 'b', 'a']) bodyOf(await api.send('PUT', `${path(t.project)}/${slug}`));
  bodyOf(await api.send('DELETE', `${path(t.project)}/b`));
  await t.claim({ project: 'other', slug: 'b' });
  expect((await api.get(`${path(t.project)}?limit=1`)).body).toEqual({
    items: [{ slug: 'a', reservedAt: t.cluster.clock.iso(), reservedBy: 'admin' }],
    next: 'a',
  });
  expect((await api.get(`${path(t.project)}?cursor=a`)).body).toMatchObject({
    items: [{ slug: 'c' }],
    next: null,
  });
  expect((await api.get(path('other'))).body.items).toMatchObject([{ slug: 'b' }]);
});

test('a rebuild gives the same rows', async () => {
  expect(await t.violations()).toEqual([]);
});
