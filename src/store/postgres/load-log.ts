import type { Database } from '../../database/database.js';
import { notEmptyError, type Batches } from '../backup/batches.js';
import type { FinishLoad } from '../open-log.js';
import { readHead } from './queries.js';

const INSERT = String.raw`
  insert into shiplock.events (position, stream, revision, id, type, body)
  select $1::bigint + n, stream, revision, id, type, body
  from unnest($2::text[], $3::bigint[], $4::uuid[], $5::text[], string_to_array($6, E'\n'))
    with ordinality as event (stream, revision, id, type, body, n)`;

/** Fills an empty log in one transaction, so an interrupted restore leaves nothing behind. */
export function loadLog(database: Database, batches: Batches, finish?: FinishLoad): Promise<void> {
  return database.transaction(
    async (transaction) => {
      const refuseUnlessEmpty = async (): Promise<void> => {
        if ((await readHead(transaction)).position > 0) throw notEmptyError(database.description);
      };
      // Checked before the lock too, so that a mistaken restore never holds up a working server.
      await refuseUnlessEmpty();
      await transaction.query('lock table shiplock.events in exclusive mode');
      await refuseUnlessEmpty();

      let position = 0;
      for await (const batch of batches) {
        await transaction.query(INSERT, [
          position,
          batch.map(({ stream }) => stream),
          batch.map(({ revision }) => revision),
          batch.map(({ id }) => id),
          batch.map(({ type }) => type),
          batch.map(({ json }) => json).join('\n'),
        ]);
        position += batch.length;
      }
      await finish?.(transaction);
    },
    { slow: true },
  );
}
