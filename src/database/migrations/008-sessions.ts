/** Who is signed in. */
export const sessions = `
create table shiplock.sessions (
  id bigint generated always as identity primary key,
  -- Null from the confirmation of a login code until its terminal comes for the session.
  token_hash text unique,
  -- Null for a session in the dashboard.
  login_code_hash text unique,
  principal text not null,
  issuer text not null,
  provider text not null,
  -- What the provider said of the person. The grants are applied to it at each use.
  claims text not null,
  -- The epoch of the log at the sign-in. Lost history may have held the sign-out.
  epoch bigint not null,
  -- In milliseconds, by the database's clock.
  expires_at bigint not null,
  -- In milliseconds of steady time.
  keep_until bigint not null
);
create index on shiplock.sessions (principal);

-- Login codes are derived with it, so that asking for one stores nothing.
create table shiplock.login_key (key text primary key);
insert into shiplock.login_key values (gen_random_uuid());
`;
