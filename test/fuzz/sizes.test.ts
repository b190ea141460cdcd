import { LIMITS } from '../../src/contract/index.js';
import { Database } from '../../src/database/database.js';
import { bodyOf } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

const fixture = useReplicas();
const emptyObjects = (count: number) => ({ list: Array.from({ length: count - 1 }, () => ({})) });

test('metadata may hold only so many values', async () => {
  const publish = (count: number) => fixture.api.publish('values', { metadata: emptyObjects(count) });
  expect((await publish(LIMITS.metadataValues + 1)).body).toMatchObject({ status: 400, field: 'metadata' });
  expect((await publish(LIMITS.metadataValues)).status).toBe(201);
});

test('an answer has the metadata that the state leaves out, on a replica that never saw the request', async () => {
  const metadata = emptyObjects(LIMITS.metadataValues);
  const claim = await fixture.api.claim('heavy', { metadata });
  await fixture.restart();
  expect((await fixture.api.heartbeat(claim)).body.deployment.metadata).toEqual(metadata);
  expect((await fixture.api.publish('heavy')).body.deployment.metadata).toEqual(metadata);
});

test("a waiter's heartbeat rewrites none of the other waiters' metadata", async () => {
  const { api } = fixture;
  const body = { onConflict: 'queue', metadata: { text: 'x'.repeat(16_000) } };
  const claims = await Promise.all(Array.from({ length: 5 }, () => api.claim('queue', body)));
  const waiter = claims.find((claim) => !claim.granted)!;
  await api.environment('queue');
  const database = fixture.replicas[0]!.app.get(Database);
  const [{ xid }] = await database.query<any>('select xmin::text as xid from shiplock_views.checkpoint');

  await api.heartbeat(waiter);
  expect((await api.environment('queue')).queue.map((each) => each.metadata)).toEqual(
    Array(4).fill(body.metadata),
  );
  const [{ bytes }] = await database.query<any>(
    `select sum(octet_length(body))::int as bytes from (
       select xmin, project, body from shiplock_views.deployments
       union all select xmin, project, body from shiplock_views.environments
     ) as kept where project = 'queue' and kept.xmin::text::bigint > $1`,
    [xid],
  );
  expect(Math.round(bytes / 16_000)).toBe(1);
});

test('an address that is too long gets a problem like any other', async () => {
  const { status, body } = await fixture.api.get(`/v1/audit?actor=${'x'.repeat(20_000)}`);
  expect([status, body.code]).toEqual([413, 'too_large']);
});

test('a page of large items ends early, and the next goes on from there', async () => {
  const { api } = fixture;
  const metadata = { text: 'x'.repeat(16_000) };
  const count = Math.ceil(LIMITS.pageBytes / 16_000) + 10;
  await Promise.all(Array.from({ length: count }, (_, n) => api.claim(`large-${n}`, { metadata })));

  for (const list of ['deployments?', 'environments?', 'audit?type=PublishRequested&']) {
    const path = `/v1/${list}project=large-*&limit=${LIMITS.pageSize}`;
    const first = bodyOf(await api.get(path));
    expect(first.items.length).toBeLessThan(count);
    const second = bodyOf(await api.get(`${path}&cursor=${first.next}`));
    const projects = [...first.items, ...second.items].map((item) => item.project);
    expect([projects.length, new Set(projects).size, second.next]).toEqual([count, count, null]);
  }
});
