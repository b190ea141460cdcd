/** The output of deploys. It is not history: it can hold secrets, it expires, and backups leave it out. */
export const deployLogs = `
create table shiplock.deploy_logs (
  deployment_id text primary key,
  project text not null,
  size bigint not null,
  written_at bigint not null
);
create index on shiplock.deploy_logs (project);

-- The bytes from start up to next.
create table shiplock.deploy_log_chunks (
  deployment_id text not null references shiplock.deploy_logs on delete cascade,
  start bigint not null,
  next bigint not null,
  gzipped bytea not null,
  primary key (deployment_id, next)
);
alter table shiplock.deploy_log_chunks alter gzipped set storage external;
`;
