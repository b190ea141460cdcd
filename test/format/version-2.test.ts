import { readFileSync } from 'node:fs';
import { firstDifference, rangeOf, Shiplock } from '../../src/client/index.js';
import { EventType } from '../../src/contract/index.js';
import { ADMIN_TOKEN, bodyOf } from '../support/api.js';
import { until } from '../support/until.js';
import { fixture, readFixture, useBackup, verifyReplica } from './fixtures.js';

const { takenAt, secrets, held, waiter, digest, answers } = readFixture('version-2.answers.json');
const restored = useBackup('version-2.jsonl', takenAt);

test('every type of event is in a backup, so a new type needs a new fixture', () => {
  const stored = ['version-1.jsonl', 'version-2.jsonl']
    .flatMap((name) => readFileSync(fixture(name), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line).type);
  expect(EventType.options.filter((type) => !stored.includes(type))).toEqual([]);
});

test.each(Object.keys(answers))('it folds to the same %s', async (path) => {
  expect(bodyOf(await restored.replica.api.get(path))).toMatchObject(answers[path]);
});

test('it matches the digest that its server made', async () => {
  const shiplock = new Shiplock({ url: restored.replica.url, token: ADMIN_TOKEN });
  expect(firstDifference(digest, await shiplock.digest(rangeOf(digest)))).toBeUndefined();
});

test('both secrets of its rotated token work', async () => {
  for (const secret of secrets)
    expect(bodyOf(await restored.replica.api.as(secret).get('/v1/whoami')).name).toBe('ci');
});

test('its waiter gets the lock when the hold is released, and the log keeps the guarantees', async () => {
  const { api } = restored.replica;
  const ci = api.as(secrets[1]);
  expect(bodyOf(await ci.heartbeat(waiter)).granted).toBe(false);
  bodyOf(await api.forceRelease(held));
  await until(async () => bodyOf(await ci.heartbeat(waiter)).granted);
  bodyOf(await ci.complete(waiter));
  expect(await verifyReplica(restored.replica)).toEqual([]);
});
