import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createLog } from '../../src/server/observability/log.js';
import { createTestStorage, describeWithPostgres, runSql, type TestStorage } from '../support/database.js';
import { ManualClock } from '../support/manual-clock.js';
import { type Replica, startReplica } from '../support/replica.js';
import { until } from '../support/until.js';

describeWithPostgres("replicas' admin tokens", () => {
  let storage: TestStorage, clock: ManualClock;
  const running: Replica[] = [];

  beforeEach(async () => {
    storage = await createTestStorage();
    clock = new ManualClock();
  });
  afterEach(async () => {
    await Promise.all(running.splice(0).map((replica) => replica.stop()));
    await storage.drop();
  });

  /** With no token, it uses the one in `folder`, or makes one there. */
  async function start(folder: string, token = '') {
    const logged: string[] = [];
    const log = createLog('warn', { write: (line) => void logged.push(line) });
    const settings = { ...storage.settings, dataDir: join(storage.settings.dataDir, folder) };
    const replica = await startReplica(settings, { clock, log }, { SHIPLOCK_ADMIN_TOKEN: token });
    running.push(replica);
    const ready = async () => (await replica.api.get('/readyz')).status;
    return { ...replica, logged, ready, secret: replica.adminToken.secret };
  }

  test('a newcomer that made its own is not ready, and refuses no one for good, until the other has gone', async () => {
    const first = await start('a');
    const second = await start('b');
    expect([await first.ready(), await second.ready()]).toEqual([200, 503]);
    expect(second.logged.join()).toMatch(/"error".*made its own admin token.*SHIPLOCK_ADMIN_TOKEN/);
    await until(() => /different admin tokens/.test(first.logged.join()));

    const claim = await first.api.as(first.secret).claim('shop');
    const { status, body } = await second.api.as(first.secret).heartbeat(claim);
    expect([status, body.detail]).toEqual([503, expect.stringContaining('SHIPLOCK_ADMIN_TOKEN')]);

    await first.stop();
    await until(async () => (await second.ready()) === 200);
    expect((await second.api.as(first.secret).heartbeat(claim)).status).toBe(401);
  });

  test('a replica that was killed soon stops counting', async () => {
    await (await start('a')).stop();
    await runSql(
      storage.settings.databaseUrl!,
      `insert into shiplock.replicas (id, token_fingerprint, is_configured, is_replaced, seen_at)
       values (gen_random_uuid(), 'another', false, false, $1)`,
      [clock.now()],
    );
    const successor = await start('b');
    expect(await successor.ready()).toBe(503);
    clock.advance(6);
    await until(async () => (await successor.ready()) === 200);
  });

  test('replicas that share the file, or are given its token, agree', async () => {
    const first = await start('a');
    for (const other of [await start('a'), await start('b', first.secret)])
      expect([await other.ready(), other.logged]).toEqual([200, []]);
  });

  test('a rolling restart can change the setting, with a warning, and no token is stored', async () => {
    const [old, next] = [await start('a', 'the-old-token'), await start('b', 'the-new-token')];
    expect([await old.ready(), await next.ready()]).toEqual([200, 200]);
    expect(next.logged.join()).toMatch(/"warn".*different admin tokens/);
    expect((await next.api.as('the-old-token').get('/v1/audit')).status).toBe(401);

    await start('c', 'the-new-token');
    const rows = await runSql(storage.settings.databaseUrl!, 'select * from shiplock.replicas');
    expect(JSON.stringify(rows)).not.toMatch(/the-(old|new)-token/);
    expect(new Set(rows.map((row) => row.token_fingerprint)).size).toBe(3);
  });

  test('a rolling restart can replace a shared file', async () => {
    const old = await start('a');
    await rm(old.adminToken.file!);
    const next = await start('a');
    expect(await readFile(old.adminToken.file!, 'utf8')).not.toContain(old.secret);
    await until(async () => (await next.ready()) === 200);
    expect(await old.ready()).toBe(200);
  });
});
