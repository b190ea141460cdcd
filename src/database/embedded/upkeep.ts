import type { Queryable } from '../database.js';

const MEGABYTE = 2 ** 20;
const CHECKPOINT_AFTER_BYTES = 32 * MEGABYTE;
const INSPECT_TABLES_AFTER_BYTES = MEGABYTE;

// Autovacuum's default thresholds, but capped for inserts so that each pause stays short as the log grows.
const OVERDUE_TABLES = `
  select format('%s %s', command, relid::regclass) as statement
  from pg_stat_all_tables stats join pg_class on pg_class.oid = relid, lateral (values
    ('vacuum (freeze)', age(relfrozenxid) > 200000000 and relkind <> 'p'),
    ('vacuum', n_dead_tup > 50 + 0.2 * reltuples or n_ins_since_vacuum > least(1000 + 0.2 * reltuples, 50000)),
    ('analyze', n_mod_since_analyze > 50 + 0.1 * reltuples and schemaname not in ('pg_catalog', 'pg_toast'))
  ) as chore (command, due)
  where due`;

/** The work of the checkpointer and autovacuum, which PGlite lacks. It is paced by how much has been written. */
export class Upkeep {
  private inspectedAt = 0;

  constructor(private readonly database: Queryable) {}

  /** Each chore is a call of its own, so other calls get their turn in between. */
  async run(): Promise<void> {
    const [wal] = await this.database.query<{ written: number; checkpointed: number }>(`
      select (pg_current_wal_insert_lsn() - '0/0')::bigint as written, (redo_lsn - '0/0')::bigint as checkpointed
      from pg_control_checkpoint()`);
    if (!wal) return;
    if (wal.written - wal.checkpointed >= CHECKPOINT_AFTER_BYTES) await this.database.query('checkpoint');
    if (wal.written - this.inspectedAt < INSPECT_TABLES_AFTER_BYTES) return;
    this.inspectedAt = wal.written;
    await this.database.query('select pg_stat_force_next_flush()');
    for (const { statement } of await this.database.query<{ statement: string }>(OVERDUE_TABLES)) {
      await this.database.query(statement);
    }
  }
}
