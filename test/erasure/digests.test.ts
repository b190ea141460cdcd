import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rebuildViews } from '../../projections/rebuild.js';
import { readDigestFile } from '../../src/cli/digest-file.js';
import { firstDifference, rangeOf } from '../../src/client/digests.js';
import type { Digest } from '../../src/contract/index.js';
import { digestLog } from '../../src/server/maintenance/digest.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { openStorage, type Storage } from '../../src/store/open-storage.js';
import { ADMIN_TOKEN } from '../support/api.js';
import { createTestStorage, type TestStorage } from '../support/database.js';
import { StandIn } from '../support/eventstoredb/stand-in.js';
import { runShiplock, serverVariables } from '../support/process.js';
import { startReplica } from '../support/replica.js';

const RELEASED = 'test/format/release-0.1.backup.jsonl';

let place: TestStorage;
let storage: Storage;
let kept: Digest;
let file: string;

const sql = (text: string) => storage.database.query<any>(text);
const difference = async () => firstDifference(kept, await digestLog(storage.store, rangeOf(kept)));

const insert = (position: string, stream: string) => `insert into shiplock.events
  select ${position}, coalesce(max(revision), -1) + 1, '${randomUUID()}', '${stream}', 'Forged', '{}'
  from shiplock.events where stream = '${stream}';`;
const append = (stream: string) => insert('(select max(position) + 1 from shiplock.events)', stream);
const shift = (where: string, by: number) => `
  update shiplock.events set position = -position - (${by}) where ${where};
  update shiplock.events set position = -position where position < 0;`;
const swap = (first: number) => `update shiplock.events set position = 0 where position = ${first};
  ${shift(`position = ${first + 1}`, -1)} update shiplock.events set position = ${first + 1} where position = 0;`;

beforeAll(async () => {
  place = await createTestStorage({ eventStoreServer: '' });
  await restoreBackup(place.settings, RELEASED, { move: true });
  storage = await openStorage(place.settings);
  kept = await digestLog(storage.store);
  file = join(place.settings.dataDir, 'digest.json');
  await sql('create table original as select * from shiplock.events');
}, 60_000);

beforeEach(() => sql('delete from shiplock.events; insert into shiplock.events select * from original'));

afterAll(async () => {
  await storage.close();
  await place.drop();
});

test('stays valid while the log grows', async () => {
  await sql(append('project-shop') + append('project-new'));
  expect(await difference()).toBeUndefined();
});

test('holds nothing but names of streams, counts and hashes', () => {
  const { streams, ...rest } = kept;
  expect(Object.keys(rest)).toEqual(['format', 'version', 'createdAt', 'events', 'lastEventId']);
  const hash = expect.stringMatching(/^[0-9a-f]{64}$/);
  expect(streams).toContainEqual({
    stream: 'project-shop',
    events: expect.any(Number),
    content: hash,
    order: hash,
  });
});

const SHOP_5 = `stream = 'project-shop' and revision = 5`;
test.each([
  [
    'an edit',
    `update shiplock.events set body = replace(body, '"principal":"', '"principal":"x') where ${SHOP_5}`,
    'project-shop',
    'changed',
  ],
  [
    'a deletion',
    `delete from shiplock.events where ${SHOP_5}; ${append('control')}`,
    'project-shop',
    'removed',
  ],
  ['a deleted stream', `delete from shiplock.events where stream = 'control'`, 'control', 'removed'],
  ['an insertion', shift('position > 20', 1) + insert('21', 'control'), 'control', 'inserted'],
  ['an inserted stream', shift('position > 20', 1) + insert('21', 'project-x'), 'project-x', 'inserted'],
  ['an insertion before the start', insert('-1', 'project-x'), 'project-x', 'inserted'],
])('names the stream of %s', async (_, change, stream, kind) => {
  await sql(change);
  expect(await difference()).toEqual({ stream, kind });
});

test('catches two streams that change places', async () => {
  const [{ position, streams }] = await sql(`select a.position, array[a.stream, b.stream] as streams
    from original a join original b on b.position = a.position + 1 and a.stream <> b.stream order by 1 desc limit 1`);
  await sql(swap(position));
  const found = await difference();
  expect([found?.kind, streams.includes(found?.stream)]).toEqual(['reordered', true]);
});

test('catches a removed tail, even when the log has grown again', async () => {
  const [{ stream }] = await sql(
    `delete from shiplock.events where position = ${kept.events} returning stream`,
  );
  expect(await difference()).toEqual({ stream, kind: 'removed' });
  await sql(append('project-new') + append('project-new'));
  expect(await difference()).toEqual({ stream, kind: 'removed' });
});

describe('after an erasure', () => {
  const erase = (project: string) => `
    update shiplock.events set type = 'EventErased', body = '{"erasedBefore":9999}' where stream = 'project-${project}';
    ${append(`project-${project}`).replace(`'{}'`, `'${JSON.stringify({ type: 'ProjectErased', project })}'`)}`;

  test("catches an event in a placeholder's place, whether the digest is older or newer", async () => {
    await sql(erase('shop'));
    const newer = await digestLog(storage.store);
    const differences = () =>
      Promise.all(
        [kept, newer].map(async (each) =>
          firstDifference(each, await digestLog(storage.store, rangeOf(each)), ['shop']),
        ),
      );
    expect(await differences()).toEqual([undefined, undefined]);
    await sql(`update shiplock.events set type = 'Forged', body = '{"project":"blog"}' where ${SHOP_5}`);
    const found = { stream: 'project-shop', kind: 'notYetErased', project: 'shop' };
    expect(await differences()).toEqual([found, found]);
  });

  test('`verify` names every erasure that is not accepted', async () => {
    await sql(['shop', 'two', 'three'].map(erase).join(''));
    await writeFile(file, JSON.stringify(kept));
    const args = ['verify', '--digest', file, '--accept-erased', 'two'];
    await storage.close();
    const { stdout } = await runShiplock(args, serverVariables(place.settings));
    storage = await openStorage(place.settings);
    expect(stdout).toContain('add --accept-erased shop --accept-erased three.');
  }, 90_000);
});

test('is the same on EventStoreDB, and through a server', async () => {
  const standIn = await new StandIn().start();
  const other = await createTestStorage({
    eventStoreServer: process.env.SHIPLOCK_TEST_EVENTSTORE_URL ?? standIn.url,
  });
  await restoreBackup(other.settings, RELEASED, { move: true });
  const replica = await startReplica(other.settings);
  try {
    await replica.api.deploy('later');
    await writeFile(file, JSON.stringify(kept));
    const variables = { SHIPLOCK_URL: replica.url, SHIPLOCK_TOKEN: ADMIN_TOKEN };
    const [verified, printed] = await Promise.all([
      runShiplock(['verify', '--digest', file], variables),
      runShiplock(['digest'], variables),
    ]);
    expect(verified).toMatchObject({ code: 0, stdout: expect.stringContaining('matches the digest') });
    expect(JSON.parse(printed.stdout).streams.at(-1)).toMatchObject({ stream: 'project-later', events: 3 });
  } finally {
    await replica.stop();
    await other.drop();
    standIn.stop();
  }
}, 90_000);

test('fails `verify` after a deploy is given to someone else and the views are rebuilt', async () => {
  await sql(
    `update shiplock.events set body = replace(body, '"principal":"', '"principal":"x') where stream = 'project-shop'`,
  );
  await rebuildViews(storage);
  await writeFile(file, JSON.stringify(kept));
  await storage.close();
  const exit = await runShiplock(['verify', '--digest', file], serverVariables(place.settings));
  storage = await openStorage(place.settings);
  expect(exit).toMatchObject({ code: 1, stdout: expect.stringMatching(/project-shop.*changed/) });
}, 90_000);

test.each([
  ['is cut off', (text: string) => text.slice(0, -20), /cut off/],
  ['lacks a stream', () => JSON.stringify({ ...kept, streams: kept.streams.slice(1) }), /its streams have/],
  ['is empty', () => JSON.stringify({ ...kept, events: 0, streams: [] }), /covers no event/],
  ['is something else', () => '{}', /"format"/],
])('refuses a file that %s', async (_, damage, message) => {
  await writeFile(file, damage(JSON.stringify(kept)));
  await expect(readDigestFile(file)).rejects.toThrow(message);
});
