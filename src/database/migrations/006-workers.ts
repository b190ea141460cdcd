/** Which workers have announced themselves lately. It is not history, and losing it costs seconds. */
export const workers = `
-- Workers that share a token and take the same projects and environments share a row.
create table shiplock.workers (
  principal text not null,
  project text not null,
  environment text not null,
  scope text not null,
  ready_until bigint not null,
  busy_until bigint not null,
  primary key (principal, project, environment)
);
`;
