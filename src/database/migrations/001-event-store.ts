const tables = `
create table shiplock.events (
  position bigint primary key,
  revision bigint not null,
  id uuid not null,
  stream text collate "C" not null,
  type text collate "C" not null,
  -- Not jsonb, which refuses the escapes for NUL and half a surrogate pair.
  body text not null,
  unique (stream, revision)
);

create table shiplock.snapshots (
  stream text collate "C" primary key,
  format int not null,
  revision bigint not null,
  event_id uuid not null,
  state text not null
);

create table shiplock.uptime (
  singleton boolean primary key default true check (singleton),
  alive_at timestamptz not null,
  resumed_at timestamptz not null
);

create table shiplock.settings (
  name text primary key,
  value text not null
);
`;

/** Many appends in one round trip and one commit. It is a procedure so that it can choose its isolation level. */
const appendProcedure = String.raw`
create procedure shiplock.append(
  -- In milliseconds on this server's clock. Nothing is written after it.
  deadline float8,
  -- One entry per append, each for a different stream.
  stream_lines text,
  expected_revisions bigint[],
  expected_ids uuid[],
  -- Where each append's events start in the lists below, and then where the next would.
  starts int[],
  -- One entry per event.
  event_ids uuid[],
  type_lines text,
  body_lines text,
  -- A letter per append: Accepted, Replayed or Conflict. Null when the deadline has passed.
  inout verdicts text default null,
  -- The end of the log before these appends. Accepted events follow it without gaps.
  inout log_head bigint default null,
  inout clock float8 default null
) language plpgsql as $$
declare
  streams text[] := string_to_array(stream_lines, E'\n');
  types text[] := string_to_array(type_lines, E'\n');
  bodies text[] := string_to_array(body_lines, E'\n');
  event_count int := starts[cardinality(starts)] - 1;
  letters "char"[];
begin
  if cardinality(streams) <> cardinality(expected_revisions)
    or cardinality(expected_ids) <> cardinality(expected_revisions)
    or cardinality(event_ids) <> event_count
    or cardinality(types) <> event_count
    or cardinality(bodies) <> event_count
  then
    raise invalid_parameter_value using message = 'a stream, id, type or body is empty or not on one line';
  end if;

  -- A standby would confirm heads from an old copy.
  if pg_is_in_recovery() then
    raise read_only_sql_transaction using message = 'the server is a standby';
  end if;

  -- At a stricter level, the statements below would not see what committed while this one waited for the lock.
  if current_setting('transaction_isolation') <> 'read committed' then
    commit;
    set transaction isolation level read committed;
  end if;

  perform
    case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', true) end,
    set_config('lock_timeout', '2500', true),
    -- Plans are made once per connection, perhaps while the table is empty. They must suit a full one.
    set_config('plan_cache_mode', 'force_generic_plan', true),
    set_config('enable_seqscan', 'off', true),
    set_config('enable_bitmapscan', 'off', true),
    set_config('jit', 'off', true);

  -- Held until the commit, so positions are in commit order and a follower can never pass an unfinished one.
  perform pg_advisory_xact_lock(hashtextextended('shiplock.events', 0));

  clock := date_part('epoch', clock_timestamp()) * 1000;
  if clock > deadline then
    return;
  end if;

  select
    array_agg(
      case
        when coalesce(head.revision, -1) = request.revision and head.id is not distinct from request.id then 'A'
        when starts[n + 1] > starts[n] and event_ids[starts[n] : starts[n + 1] - 1] = array(
          select e.id from shiplock.events e
          where e.stream = request.stream and e.revision > request.revision
          order by e.revision limit starts[n + 1] - starts[n]
        ) then 'R'
        else 'C'
      end::"char" order by n),
    coalesce((select e.position from shiplock.events e order by e.position desc limit 1), 0)
  into letters, log_head
  from unnest(streams, expected_revisions, expected_ids) with ordinality as request (stream, revision, id, n)
  left join lateral (
    select e.revision, e.id from shiplock.events e where e.stream = request.stream order by e.revision desc limit 1
  ) head on true;

  if event_count > 0 then
    insert into shiplock.events (position, revision, id, stream, type, body)
    select
      log_head + row_number() over (order by n),
      expected_revisions[owner] + 1 + n - starts[owner], id, streams[owner], type, body
    from (
      select *, width_bucket(n::int, starts) as owner
      from unnest(event_ids, types, bodies) with ordinality as event (id, type, body, n)
    ) event
    where letters[owner] = 'A';
  end if;

  verdicts := array_to_string(letters, '');
end
$$;
`;

export const eventStore: string = tables + appendProcedure;
