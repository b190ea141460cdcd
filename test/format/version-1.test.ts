import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { EventType, LOCK_EVENTS } from '../../src/contract/index.js';
import { projectStream } from '../../src/domain/index.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { EMPTY_STREAM, EventStore } from '../../src/store/event-store.js';
import { projectPath } from '../support/api.js';
import { createTestStorage, type TestStorage } from '../support/database.js';
import { violationsIn, wholeLog } from '../support/log.js';
import { ManualClock } from '../support/manual-clock.js';
import { type Replica, startReplica } from '../support/replica.js';

// A backup in format 1, and what its server answered at that moment. Neither file may ever change.
const BACKUP = fileURLToPath(new URL('version-1.jsonl', import.meta.url));
const ANSWERS = JSON.parse(readFileSync(new URL('version-1.answers.json', import.meta.url), 'utf8'));
const TAKEN_AT = Date.parse('2027-03-01T12:00:42.000Z');

// Today the release of a hold is part of its deployment, which the answer of that time left out.
Object.assign(
  ANSWERS['/v1/deployments'].items.find(({ revision }: any) => revision === 32),
  { revision: 33, stoppedBy: { principal: 'admin' } },
);

let storage: TestStorage;
let replica: Replica;
let store: EventStore;

beforeAll(async () => {
  storage = await createTestStorage();
  await restoreBackup(storage.settings, BACKUP, { move: true });
  replica = await startReplica(storage.settings, { clock: new ManualClock(TAKEN_AT) });
  store = replica.app.get(EventStore);
}, 90_000);

afterAll(async () => {
  await replica.stop();
  await storage.drop();
});

test('the log has every type of event of its format, and keeps the guarantees', async () => {
  const types = new Set((await wholeLog(store)).map(({ type }) => type));
  const later = ['StartPostponed', 'RecoveryStarted', 'RecoveryPauseExtended', 'RecoveryPauseEnded'];
  later.push('TokenRotated', 'PolicySet', 'PolicyRemoved', 'PolicyOverridden', 'ActionDenied');
  later.push('ApprovalRequested', 'ApprovalGiven', 'ApprovalDeclined', 'DeploymentApproved');
  later.push(...Object.keys(LOCK_EVENTS), 'LockTicketRetired');
  expect(EventType.options.filter((type) => !types.has(type)).sort()).toEqual(later.sort());
  expect(await violationsIn(store)).toEqual([]);
});

test.each(Object.keys(ANSWERS))('it folds to the same %s', async (path) => {
  expect((await replica.api.get(path)).body).toMatchObject(ANSWERS[path]);
});

test('its tokens, idempotency keys, slugs and sequence floor still hold', async () => {
  const { api } = replica;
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
  await store.append({ stream: projectStream(project), expected: EMPTY_STREAM, events, timeoutMs: 30_000 });
  expect((await replica.api.publish(project)).body.detail).toMatch(/cannot read. Upgrade Shiplock/);
  const { status, body } = await replica.api.get(`/v1/environments?project=${project}`);
  expect([status, body.detail]).toEqual([503, expect.stringMatching(/quarantined.*Upgrade Shiplock/)]);
});
