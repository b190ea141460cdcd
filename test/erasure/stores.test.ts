import { jest } from '@jest/globals';
import { join } from 'node:path';
import { rebuildViews } from '../../projections/rebuild.js';
import { firstDifference, rangeOf } from '../../src/client/digests.js';
import type { Digest } from '../../src/contract/index.js';
import { readIncident, replay } from '../../src/replay/index.js';
import { digestLog } from '../../src/server/maintenance/digest.js';
import { verifyStorage } from '../../src/server/maintenance/verify.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { writeBackup } from '../../src/store/backup/write-backup.js';
import { openStorage, type StorageSettings } from '../../src/store/open-storage.js';
import { bodyOf, deploymentPath, environmentPath } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import type { Replica } from '../support/replica.js';
import { until } from '../support/until.js';
import { erase, type Mode, placesWith, storageOf, useSite } from './site.js';

jest.setTimeout(90_000);

const PRIVATE = 'private-detail';
const REQUEST = { version: PRIVATE, actor: PRIVATE, metadata: { note: PRIVATE } };

/** One story, whose tests run in order. */
const erasingOn = (mode: Mode, movesTo: Mode) => () => {
  const site = useSite();
  let settings: StorageSettings;
  let replica: Replica;
  let old: any;
  let kept: Digest;
  let audit: unknown;

  const wholeAudit = async () => bodyOf(await replica.api.get('/v1/audit?limit=1000')).items;
  const difference = async (accepted: string[]) =>
    firstDifference(kept, await digestLog(storageOf(replica).store, rangeOf(kept)), accepted);
  async function expectSound() {
    expect(await wholeAudit()).toEqual(audit);
    expect(await placesWith(replica, PRIVATE)).toEqual([]);
    expect(await difference(['shop'])).toBeUndefined();
    expect((await verifyStorage(storageOf(replica))).violations).toEqual([]);
  }

  beforeAll(async () => {
    settings = await site.newStore(mode);
    replica = await site.start(settings);
    const { api } = replica;
    await api.deploy('shop', { ...REQUEST, environment: PRIVATE });
    await api.deploy('shop', REQUEST);
    old = await api.claim('shop', { ...REQUEST, slug: 'the-shop', sequence: 50, key: 'once' });
    bodyOf(
      await api.send('POST', `${deploymentPath(old.deployment)}/log`, {
        claimToken: old.claimToken,
        offset: 0,
        text: 'x',
      }),
    );
    // Enough for snapshots, and for an erasure in several steps.
    for (let wave = 0; wave < 12; wave++) {
      await Promise.all(Array.from({ length: 45 }, () => api.publish('shop', REQUEST)));
      await api.deploy('blog');
    }
    bodyOf(await api.complete(old));
    kept = await digestLog(storageOf(replica).store);
  });

  test('removes the project from every table and from the log, and renumbers nothing', async () => {
    const { api } = replica;
    const blog = await api.audit('blog');
    await until(async () => (await placesWith(replica, PRIVATE)).includes('shiplock.snapshots'));
    expect(await placesWith(replica, old.deployment.id)).toContain('shiplock.deploy_logs');

    const first = bodyOf(await erase(api, 'shop'));
    expect(first).toMatchObject({
      by: 'admin',
      events: 1089,
      slugs: ['the-shop'],
      needsScavenge: mode === 'EventStoreDB',
    });
    const repeated = await until(async () => {
      const answer = bodyOf(await erase(api, 'shop'));
      return answer.finished && answer;
    });
    expect(repeated).toEqual({ ...first, finished: true });

    expect(await placesWith(replica, PRIVATE)).toEqual([]);
    expect(await placesWith(replica, old.deployment.id)).toEqual([]);
    expect((await api.audit('shop')).map(({ type }) => type)).toEqual(['ProjectErased', 'SlugReleased']);
    expect(await api.audit('blog')).toEqual(blog);
    expect((await api.get(deploymentPath(old.deployment))).status).toBe(404);
    expect((await api.get('/v1/projects/shop/export')).body.detail).toBe('Project shop has no history.');
    expect(bodyOf(await api.get(`${environmentPath('shop')}?at=${site.clock.iso()}`)).live).toBeNull();
    expect((await api.publish('other', { slug: 'the-shop' })).status).toBe(201);
  });

  test('fails an earlier digest until the erasure is accepted', async () => {
    expect(await difference([])).toEqual({ stream: 'project-shop', kind: 'erased', project: 'shop' });
    expect(await difference(['shop'])).toBeUndefined();
  });

  test('lets a new project of the name start clean, with higher fences, and replay', async () => {
    site.clock.advance(1);
    const claim = await replica.api.deploy('shop', { sequence: 1, key: 'once' });
    expect(claim.deployment.fence).toBe(old.deployment.fence + 1);
    const exported = bodyOf(await replica.api.get('/v1/projects/shop/export'));
    const result = replay(readIncident(exported, {}));
    expect([result.lanes.length, result.differences]).toEqual([1, []]);
    const past = bodyOf(await replica.api.get(`${environmentPath('shop')}?at=${site.clock.iso()}`));
    expect(past.live.id).toBe(claim.deployment.id);
    audit = await wholeAudit();
  });

  test('keeps every id through a scavenge, a rebuild and a restart, and begins no recovery', async () => {
    await site.stop(replica);
    site.standIn.log.scavenge();
    const storage = await openStorage(settings);
    await rebuildViews(storage);
    await writeBackup(storage, join(settings.dataDir, 'backup.jsonl'));
    await storage.close();
    replica = await site.start(settings);
    await expectSound();
    expect((await replica.api.deploy('shop')).deployment.fence).toBe(old.deployment.fence + 2);
  });

  test(`keeps every id through a move to ${movesTo}, where the name can be erased again`, async () => {
    await site.stop(replica);
    const moved = await site.newStore(movesTo);
    await restoreBackup(moved, join(settings.dataDir, 'backup.jsonl'), { move: true });
    replica = await site.start(moved);
    await expectSound();

    await until(async () => bodyOf(await erase(replica.api, 'shop')).finished);
    audit = await wholeAudit();
    await site.stop(replica);
    site.standIn.log.scavenge();
    replica = await site.start(moved);
    await expectSound();
    expect((await replica.api.claim('shop')).deployment.fence).toBe(old.deployment.fence + 2);
  });
};

describeWithPostgres('an erasure in the embedded store', erasingOn('embedded', 'PostgreSQL'));
describeWithPostgres('an erasure on PostgreSQL', erasingOn('PostgreSQL', 'EventStoreDB'));
describeWithPostgres('an erasure on EventStoreDB', erasingOn('EventStoreDB', 'PostgreSQL'));
