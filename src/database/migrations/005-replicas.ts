/** What the replicas must agree on besides the log: the time, and the admin token. */
export const replicas = `
alter table shiplock.uptime
  add column shift_ms bigint not null default 0,
  add column machine_offset float8;

alter table shiplock.webhook_cursors add column since_shift_ms bigint not null default 0;

create table shiplock.replicas (
  id uuid primary key,
  seniority bigint generated always as identity,
  token_fingerprint text not null,
  is_configured boolean not null,
  is_replaced boolean not null,
  -- In milliseconds of steady time.
  seen_at bigint not null
);
`;
