export const eventStore = `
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
