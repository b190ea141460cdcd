// The upsert locks the row even when it loses. Looking first makes a refusal a mere read, which leaves no trace.
const UNLESS_HELD =
  'where not exists (select from locks where project = $1 and environment = $2 and expires_at > now())';
const claim = (condition: string): string => `
  insert into locks select $1, $2, $3, $4, $5, 1, now() + interval '300 s' ${condition}
  on conflict (project, environment) do update
  set token = $3, version = $4, actor = $5, fence = locks.fence + 1, expires_at = excluded.expires_at
  where locks.expires_at <= now()
  returning fence`;
export const CLAIM = claim('');
export const CLAIM_UNLESS_HELD = claim(UNLESS_HELD);
const HELD = 'where project = $1 and environment = $2 and token = $3';
export const RENEW = `update locks set expires_at = now() + interval '300 s' ${HELD}`;
export const RELEASE = `update locks set token = null, expires_at = '-infinity' ${HELD}`;

export const CREATE_TABLE = `
  create table locks (
    project text, environment text, token text, version text, actor text, fence int, expires_at timestamptz,
    primary key (project, environment)
  ) with (fillfactor = 70)`;
