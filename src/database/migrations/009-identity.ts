/** What JWTs need. */
export const identity = `
-- Each issuer's public keys as they were last fetched, and those that it has withdrawn.
create table shiplock.provider_keys (
  issuer text primary key,
  body text not null
);

-- One row. Each principal's key for claim handles is derived from it.
create table shiplock.claim_key_secret (secret text not null);
insert into shiplock.claim_key_secret values (gen_random_uuid()::text || gen_random_uuid()::text);
`;
