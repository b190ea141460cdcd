/** Many appends in one round trip and one commit. It is a procedure so that it can choose its isolation level. */
export const append: string = String.raw`
-- No query looks into a body, and sorting a sample of them would be most of the work of ANALYZE.
alter table shiplock.events alter body set statistics 0;

drop procedure if exists shiplock.append;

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
  inout replayed text[] default null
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
    || set_config('lock_timeout', '2500', true);

  -- Held until the commit, so positions are in commit order and a follower can never pass an unfinished one.
  ignored := pg_advisory_xact_lock(hashtextextended('shiplock.events', 0));

  clock := date_part('epoch', clock_timestamp()) * 1000;
  if clock > deadline then
    return;
  end if;

  select
    array_agg(request.stream),
    coalesce((select e.position from shiplock.events e order by e.position desc limit 1), 0)
  into unwritten, log_head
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
  end if;
end
$$;
`;
