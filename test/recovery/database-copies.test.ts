import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { migrate } from '../../src/database/migrate.js';
import { eventStore } from '../../src/database/migrations/001-event-store.js';
import { deliveries } from '../../src/database/migrations/002-deliveries.js';
import { append } from '../../src/database/migrations/003-append.js';
import { PostgresDatabase } from '../../src/database/postgres-database.js';
import type { StorageSettings } from '../../src/store/open-storage.js';
import { describeWithPostgresPrograms, runSql } from '../support/database.js';
import { findPostgresPrograms } from '../support/postgres-server.js';
import { firstDecision, recoveries, useSite } from './site.js';

const site = useSite();

const run = (program: string, ...args: string[]) =>
  promisify(execFile)(join(findPostgresPrograms()!, program), args);

/** A stopped site with one deploy, and a dump of it. */
async function dumpedSite(storage: StorageSettings) {
  const { api, stop } = await site.start(storage);
  await api.deploy('shop');
  await stop();
  const dump = join(storage.dataDir, 'dump');
  await run('pg_dump', '--format=custom', `--file=${dump}`, storage.databaseUrl!);
  return (target: StorageSettings, ...options: string[]) =>
    run('pg_restore', '--exit-on-error', '--no-owner', ...options, `--dbname=${target.databaseUrl}`, dump);
}

async function recoveriesAtStart(storage: StorageSettings) {
  const { api } = await site.start(storage);
  const { status } = await firstDecision(api, 'shop');
  return { status, causes: await recoveries(api) };
}

const RECOVERED = { status: 423, causes: ['database_changed'] };
const UNTOUCHED = { status: 201, causes: [] };

describeWithPostgresPrograms('a PostgreSQL database is taken for a copy', () => {
  test('when a dump is loaded into another database, or into the one that it came from', async () => {
    const [original, other] = [await site.newStorage(), await site.newStorage()];
    const loadInto = await dumpedSite(original);
    await loadInto(other);
    await loadInto(original, '--clean', '--if-exists');
    expect([await recoveriesAtStart(other), await recoveriesAtStart(original)]).toEqual([
      RECOVERED,
      RECOVERED,
    ]);
  });

  test('when only the rows of a dump are put back, by a role that may not ask which server this is', async () => {
    const asOwner = await site.newStorage();
    const url = new URL(asOwner.databaseUrl!);
    [url.username, url.password] = [`role_${randomUUID().slice(0, 8)}`, randomUUID()];
    await runSql(
      asOwner.databaseUrl!,
      `create role ${url.username} login password '${url.password}';
       grant create on database ${url.pathname.slice(1)} to ${url.username};
       revoke execute on function pg_control_system, pg_current_wal_lsn from public`,
    );
    site.cleanUp(() =>
      runSql(asOwner.databaseUrl!, `drop owned by ${url.username}; drop role ${url.username}`),
    );
    const storage = { ...asOwner, databaseUrl: url.href };
    const loadInto = await dumpedSite(storage);

    const tables = await runSql(
      url.href,
      `select schemaname || '.' || tablename as name from pg_tables where schemaname like 'shiplock%'`,
    );
    await runSql(url.href, `truncate ${tables.map(({ name }) => name).join()}`);
    await loadInto(storage, '--data-only');
    expect(await recoveriesAtStart(storage)).toEqual(RECOVERED);
    expect(site.warnings('withholds its timeline')).toHaveLength(2);
  });

  test('when events that a replica confirmed vanish under a healthy connection', async () => {
    const storage = await site.newStorage();
    const { api } = await site.start(storage);
    await api.claim('shop');
    await api.environment('shop');
    await runSql(storage.databaseUrl!, 'delete from shiplock.events; drop schema shiplock_views cascade');

    expect((await firstDecision(api, 'shop')).status).toBe(423);
    expect(await recoveries(api)).toEqual(['log_shortened']);
  });

  test('but not after maintenance that rewrites its tables', async () => {
    const storage = await site.newStorage();
    await dumpedSite(storage);
    await runSql(
      storage.databaseUrl!,
      'vacuum (full, freeze) shiplock.events, shiplock.migrations, shiplock.history',
    );
    expect(await recoveriesAtStart(storage)).toEqual(UNTOUCHED);
  });

  test('nor when it is upgraded from the tables of release 0.1', async () => {
    const storage = await site.newStorage();
    const database = new PostgresDatabase(storage.databaseUrl!);
    await migrate(database, [eventStore, deliveries, append]).finally(() => database.close());
    expect(await recoveriesAtStart(storage)).toEqual(UNTOUCHED);
  });
});
