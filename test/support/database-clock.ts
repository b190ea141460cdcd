import { runSql } from './database.js';

/**
 * Gives a test's own database a clock that can be stepped, by hiding the built-in function behind one of its own.
 * Call it before anything connects. It resolves with what makes a step.
 */
export async function makeClockSteppable(databaseUrl: string) {
  await runSql(
    databaseUrl,
    `create table public.skew as select 0::float8 as seconds;
     create function public.clock_timestamp() returns timestamptz language sql
       as $$ select pg_catalog.clock_timestamp() + seconds * interval '1 s' from public.skew $$;
     alter database ${new URL(databaseUrl).pathname.slice(1)} set search_path = public, pg_catalog`,
  );
  return async (seconds: number) =>
    void (await runSql(databaseUrl, 'update public.skew set seconds = seconds + $1', [seconds]));
}
