import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Database } from '../../src/database/database.js';
import { verifyStorage } from '../../src/server/maintenance/verify.js';
import { EventStore } from '../../src/store/event-store.js';
import { bodyOf } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, describeWithPostgresPrograms } from '../support/database.js';
import { ManualClock } from '../support/manual-clock.js';
import { findPostgresPrograms } from '../support/postgres-server.js';
import { startReplica } from '../support/replica.js';

// What `pg_dump` wrote of a database of release 0.1.0, and what its server had answered. Neither file may ever change.
const fixture = (ending: string) => fileURLToPath(new URL(`release-0.1.dump.${ending}`, import.meta.url));
const { takenAt, token, holder, waiter, answers } = JSON.parse(readFileSync(fixture('json'), 'utf8'));

const cleanUp = useCleanUp();

describeWithPostgresPrograms('a PostgreSQL dump of release 0.1', () => {
  test('is migrated, gives the same answers, and lets its deployments finish', async () => {
    const { settings, drop } = await createTestStorage({ eventStoreServer: '' });
    cleanUp(drop);
    const psql = join(findPostgresPrograms()!, 'psql');
    await promisify(execFile)(psql, [
      '--set=ON_ERROR_STOP=1',
      '--file',
      fixture('sql'),
      settings.databaseUrl!,
    ]);
    const { api, app, stop } = await startReplica(settings, { clock: new ManualClock(Date.parse(takenAt)) });
    cleanUp(stop);

    for (const [path, answer] of Object.entries<object>(answers))
      expect(bodyOf(await api.get(path))).toMatchObject(answer);

    for (const claim of [holder, waiter]) bodyOf(await api.as(token).complete(claim));
    expect((await api.environment('acme/shop')).live).toMatchObject({ version: 'v4', fence: 4 });
    const { violations } = await verifyStorage({ database: app.get(Database), store: app.get(EventStore) });
    expect(violations).toEqual([]);
  });
});
