import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { bodyOf } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, describeWithPostgresPrograms, runSql } from '../support/database.js';
import { findPostgresPrograms } from '../support/postgres-server.js';
import { fixture, readFixture, serveAt, verifyReplica } from './fixtures.js';

const cleanUp = useCleanUp();

/** Loads what `pg_dump` wrote, and starts a server on it. */
async function openDump(name: string) {
  const { takenAt, token, holder, waiter, answers } = readFixture(`${name}.dump.json`);
  const { settings, drop } = await createTestStorage({ eventStoreServer: '' });
  cleanUp(drop);
  await promisify(execFile)(join(findPostgresPrograms()!, 'psql'), [
    '--set=ON_ERROR_STOP=1',
    '--file',
    fixture(`${name}.dump.sql`),
    settings.databaseUrl!,
  ]);
  const replica = await serveAt(settings, takenAt);
  cleanUp(replica.stop);
  return { replica, databaseUrl: settings.databaseUrl!, ci: replica.api.as(token), holder, waiter, answers };
}

describeWithPostgresPrograms('a PostgreSQL dump', () => {
  test('of release 0.1 is migrated, gives the same answers, and lets its deployments finish', async () => {
    const { replica, ci, holder, waiter, answers } = await openDump('release-0.1');
    for (const [path, answer] of Object.entries<object>(answers))
      expect(bodyOf(await replica.api.get(path))).toMatchObject(answer);

    for (const claim of [holder, waiter]) bodyOf(await ci.complete(claim));
    expect((await replica.api.environment('acme/shop')).live).toMatchObject({ version: 'v4', fence: 4 });
    expect(await verifyReplica(replica)).toEqual([]);
  });

  test('of format 2 keeps its logs and keys, and lets its deployments finish after a recovery', async () => {
    const { replica, ci, holder, waiter, answers } = await openDump('version-2');
    for (const [path, answer] of Object.entries<object>(answers))
      expect(bodyOf(await ci.get(path))).toMatchObject(answer);

    expect((await ci.publish('blog')).body.code).toBe('environment_frozen');
    const { recovery } = bodyOf(await replica.api.send('POST', '/v1/recovery/end-pause', { reason: 'idle' }));
    expect(recovery.cause).toBe('database_changed');
    for (const claim of [holder, waiter]) bodyOf(await ci.complete(claim));
    expect((await replica.api.environment('acme/shop')).live.version).toBe('v2');
    expect(await verifyReplica(replica)).toEqual([]);
  });

  test('has rows of every table that came after release 0.1', async () => {
    const { databaseUrl } = await openDump('version-2');
    const [released, later] = ['release-0.1', 'version-2'].map((name) =>
      readFileSync(fixture(`${name}.dump.sql`), 'utf8'),
    );
    const tables = await runSql(databaseUrl, `select tablename from pg_tables where schemaname = 'shiplock'`);
    const added = tables
      .map(({ tablename }) => `shiplock.${tablename}`)
      .filter((table) => !released!.includes(`CREATE TABLE ${table} (`));
    // In a dump, the line `\.` ends a table's rows.
    const filled = [...later!.matchAll(/^COPY (\S+) .*\n(?!\\\.$)/gm)].map(([, table]) => table);
    expect(added).toContain('shiplock.sessions');
    expect(added.filter((table) => !filled.includes(table))).toEqual([]);
  });
});
