/** What has been sent to whom. It is kept apart from the views, so that rebuilding them sends nothing again. */
export const deliveries = `
-- A receiver is known by a hash of its URL, because the URL may be a secret.
create table shiplock.senders (
  receiver text primary key,
  sender uuid not null,
  until timestamptz not null
);

create table shiplock.webhook_cursors (
  receiver text primary key,
  since timestamptz not null,
  sent_through bigint not null default 0
);

create table shiplock.webhook_retries (
  receiver text not null,
  seq bigint not null,
  attempts int not null,
  due_at timestamptz not null,
  primary key (receiver, seq)
);

create index on shiplock.webhook_retries (receiver, due_at);
`;
