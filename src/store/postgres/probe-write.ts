import { randomBytes } from 'node:crypto';
import type { Database } from '../../database/database.js';

/** More than a page, and random, so that it cannot be compressed into room that an event would not find. */
const LARGE_EVENT_BYTES = 16_384;

/**
 * Commits a write as durably as an event, and so fails on a standby and waits for a synchronous one.
 * With `needsRoom`, it also fails if the log cannot grow. It leaves nothing in the log.
 */
export function probeWrite(database: Database, { needsRoom }: { needsRoom: boolean }): Promise<void> {
  return database.urgent.transaction(async (transaction) => {
    // While one probe's commit hangs, the next give up at its row, and do not use up the server's connections.
    await transaction.query(`
      set local lock_timeout = 2500;
      select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off';
      insert into shiplock.settings values ('write_probe', '') on conflict (name) do update set value = ''`);
    if (!needsRoom) return;
    await transaction.query(
      `insert into shiplock.events (position, revision, id, stream, type, body)
       values (-1, 0, gen_random_uuid(), 'probe', 'probe', $1)`,
      [randomBytes(LARGE_EVENT_BYTES).toString('base64')],
    );
    await transaction.query('delete from shiplock.events where position = -1');
  });
}
