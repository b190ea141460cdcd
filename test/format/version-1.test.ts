import { randomUUID } from 'node:crypto';
import { projectStream } from '../../src/domain/index.js';
import { EMPTY_STREAM } from '../../src/store/event-store.js';
import { projectPath } from '../support/api.js';
import { violationsIn } from '../support/log.js';
import { readFixture, useBackup } from './fixtures.js';

const ANSWERS = readFixture('version-1.answers.json');
const restored = useBackup('version-1.jsonl', '2027-03-01T12:00:42.000Z');

// Today the release of a hold is part of its deployment, which the answer of that time left out.
Object.assign(
  ANSWERS['/v1/deployments'].items.find(({ revision }: any) => revision === 32),
  { revision: 33, stoppedBy: { principal: 'admin' } },
);

test('the log keeps the guarantees', async () => {
  expect(await violationsIn(restored.store)).toEqual([]);
});

test.each(Object.keys(ANSWERS))('it folds to the same %s', async (path) => {
  expect((await restored.replica.api.get(path)).body).toMatchObject(ANSWERS[path]);
});

test('its tokens, idempotency keys, slugs and sequence floor still hold', async () => {
  const { api } = restored.replica;
  expect((await api.as('token-of-ci').get('/v1/whoami')).body.name).toBe('ci');
  expect((await api.as('token-of-retired').get('/v1/whoami')).status).toBe(401);
  const repeat = await api.claim('acme/shop', { environment: 'staging', version: 'v6', key: 'run-6' });
  expect((await api.complete(repeat)).body.deployment).toMatchObject({ status: 'succeeded', fence: 4 });
  expect((await api.publish('blog', { slug: 'shop' })).body.code).toBe('slug_taken');
  expect((await api.send('PUT', `${projectPath('acme/shop')}/slugs/old-blog`)).status).toBe(200);
  expect((await api.publish('acme/shop', { sequence: 5 })).body.code).toBe('outdated');
});

test.each([
  ['an unknown type', { v: 1, type: 'DeploymentPaused' }],
  ['a later format', { v: 3, type: 'DeploymentClaimed' }],
])('an event of %s is refused, not skipped', async (_, event) => {
  const project = `later-${event.v}`;
  const events = [{ id: randomUUID(), type: event.type, json: JSON.stringify(event) }];
  await restored.store.append({
    stream: projectStream(project),
    expected: EMPTY_STREAM,
    events,
    timeoutMs: 30_000,
  });
  expect((await restored.replica.api.publish(project)).body.detail).toMatch(/cannot read. Upgrade Shiplock/);
  const { status, body } = await restored.replica.api.get(`/v1/environments?project=${project}`);
  expect([status, body.detail]).toEqual([503, expect.stringMatching(/quarantined.*Upgrade Shiplock/)]);
});
