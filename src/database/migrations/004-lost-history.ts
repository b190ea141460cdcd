/** What it takes to notice lost history, and an append that confirms nothing which a synchronous standby lacks. */
export const lostHistory: string = String.raw`
create function shiplock.is_synchronous() returns boolean language sql stable as $$
  select current_setting('synchronous_standby_names') <> '' and current_setting('synchronous_commit') <> 'local'
$$;

-- The identity changes when a dump is loaded, even into the database that it came from. The timeline changes when a
-- standby or a base backup is promoted. A hosted server may withhold the cluster's identifier or the timeline.
create function shiplock.identify_database(out identity text, out timeline text) language plpgsql as $$
begin
  if pg_is_in_recovery() then
    raise read_only_sql_transaction using message = 'the server is a standby';
  end if;
  identity := concat_ws(' ',
    (select oid from pg_database where datname = current_database()),
    'shiplock.events'::regclass::oid,
    -- This row is never updated, so only loading it anew changes the transaction that wrote it.
    (select xmin from shiplock.migrations where version = 1));
  begin
    identity := concat_ws(' ', identity, (select system_identifier from pg_control_system()));
  exception when insufficient_privilege or undefined_function or feature_not_supported then
  end;
  begin
    timeline := left(pg_walfile_name(pg_current_wal_lsn()), 8);
  exception
    when insufficient_privilege or undefined_function or feature_not_supported or object_not_in_prerequisite_state then
  end;
end
$$;

create table shiplock.history (
  singleton boolean primary key default true check (singleton),
  -- The database in which the log was last known to be whole.
  identity text not null,
  timeline text,
  -- When a loss was last noted, in milliseconds. It only rises.
  lost_at bigint not null default 0,
  -- That loss, until its recovery is in the log.
  pending_loss json,
  -- With EventStoreDB: Shiplock's newest known event, after which the views hold none, and the end of the server's log.
  last_event json,
  last_event_position numeric not null default 0,
  log_end numeric not null default 0
);

insert into shiplock.history (identity, timeline) select * from shiplock.identify_database();

-- While this stays the same, a replica's last check of the history still holds.
create view shiplock.history_version as
  select concat_ws(' ', date_part('epoch', pg_postmaster_start_time()), tableoid, lost_at) as version
  from shiplock.history;

-- Under synchronous replication, the replicas that must all have checked a new timeline before it counts as whole.
create table shiplock.witnesses (
  id uuid primary key,
  timeline text,
  seen_at timestamptz not null
);

drop procedure shiplock.append;

create procedure shiplock.append(
  -- In milliseconds on this server's clock. Nothing is written after it.
  deadline float8,
  -- One entry per append, each for a different stream.
  stream_lines text,
  expected_revisions bigint[],
  expected_ids uuid[],
  -- One entry per event.
  event_stream_lines text,
  revisions bigint[],
  ids uuid[],
  type_lines text,
  body_lines text,
  -- The end of the log before these appends, which follow it without gaps. Null when the deadline has passed.
  inout log_head bigint default null,
  inout clock float8 default null,
  -- The streams whose head was not the expected one, and those of them that hold these very events. Null for none.
  inout unwritten text[] default null,
  inout replayed text[] default null,
  -- What the caller last checked: the history's version, and the newest event that it has had confirmed.
  checked_version text default null,
  known_position bigint default 0,
  known_id uuid default null,
  -- Whether either of those no longer holds. Nothing is written then.
  inout history_changed boolean default false,
  -- The id of the log's last event, after these appends.
  inout last_id uuid default null
) language plpgsql as $$
declare
  streams text[] := string_to_array(stream_lines, E'\n');
  event_streams text[] := string_to_array(event_stream_lines, E'\n');
  types text[] := string_to_array(type_lines, E'\n');
  bodies text[] := string_to_array(body_lines, E'\n');
  -- An assignment is evaluated on the spot, where "perform" would start a query.
  ignored text;
begin
  if cardinality(streams) <> cardinality(expected_ids)
    or cardinality(types) <> cardinality(ids)
    or cardinality(bodies) <> cardinality(ids)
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

  if current_setting('synchronous_commit') = 'off' then
    set local synchronous_commit = on;
  end if;

  -- Plans are made once per connection, perhaps while the table is empty. They must suit a full one.
  ignored := set_config('plan_cache_mode', 'force_generic_plan', true) || set_config('enable_seqscan', 'off', true)
    || set_config('enable_bitmapscan', 'off', true) || set_config('jit', 'off', true)
    || set_config('lock_timeout', '2500', true)
    -- A warning is the only sign that the commit's wait for a standby was cancelled.
    || set_config('client_min_messages', 'warning', true);

  -- Held until the commit, so positions are in commit order and a follower can never pass an unfinished one.
  ignored := pg_advisory_xact_lock(hashtextextended('shiplock.events', 0));

  clock := date_part('epoch', clock_timestamp()) * 1000;
  if clock > deadline then
    return;
  end if;

  select e.position, e.id into log_head, last_id from shiplock.events e order by e.position desc limit 1;
  log_head := coalesce(log_head, 0);

  -- Asked on every call: behind a pooler, the server can change without any connection of the caller's breaking.
  if checked_version is not null then
    history_changed := checked_version is distinct from (select version from shiplock.history_version);
    if not history_changed and known_id is distinct from last_id and known_id is not null then
      history_changed := known_id is distinct from (select e.id from shiplock.events e where e.position = known_position);
    end if;
    if history_changed then
      log_head := null;
      return;
    end if;
  end if;

  select array_agg(request.stream) into unwritten
  from (select unnest(streams) as stream, unnest(expected_revisions) as revision, unnest(expected_ids) as id) request
  left join lateral (
    select e.revision, e.id from shiplock.events e where e.stream = request.stream order by e.revision desc limit 1
  ) head on true
  where coalesce(head.revision, -1) <> request.revision or head.id is distinct from request.id;

  if unwritten is not null then
    select array_agg(stream) into replayed from (
      select sent.stream from unnest(event_streams, revisions, ids) as sent (stream, revision, id)
      where sent.stream = any(unwritten)
      group by sent.stream
      having bool_and(sent.id is not distinct from (
        select e.id from shiplock.events e where e.stream = sent.stream and e.revision = sent.revision
      ))
    ) as found;

    select array_agg(stream order by n), array_agg(revision order by n), array_agg(id order by n),
      array_agg(type order by n), array_agg(body order by n)
    into event_streams, revisions, ids, types, bodies
    from unnest(event_streams, revisions, ids, types, bodies) with ordinality as sent (stream, revision, id, type, body, n)
    where stream <> all(unwritten);
  end if;

  if cardinality(ids) > 0 then
    insert into shiplock.events (position, stream, revision, id, type, body)
    select generate_series(log_head + 1, log_head + cardinality(ids)),
      unnest(event_streams), unnest(revisions), unnest(ids), unnest(types), unnest(bodies);
    last_id := ids[cardinality(ids)];
  elsif last_id is distinct from known_id and shiplock.is_synchronous() then
    -- A commit whose wait for the standby was cut short is visible here, and may be nowhere else. Only a commit that
    -- writes something waits for the standby, which then has everything before it too.
    update shiplock.history set singleton = true;
  end if;
end
$$;
`;
