--
-- PostgreSQL database dump
--

\restrict gd19CevDUMlYnCfcIt9Y6v4yqOpyeDXphtsk904Ihc5regEDvUUUD670BZwZ4Ci

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: shiplock; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA shiplock;


--
-- Name: shiplock_views; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA shiplock_views;


--
-- Name: append(double precision, text, bigint[], uuid[], text, bigint[], uuid[], text, text, bigint, double precision, text[], text[], text, bigint, uuid, boolean, uuid); Type: PROCEDURE; Schema: shiplock; Owner: -
--

CREATE PROCEDURE shiplock.append(IN deadline double precision, IN stream_lines text, IN expected_revisions bigint[], IN expected_ids uuid[], IN event_stream_lines text, IN revisions bigint[], IN ids uuid[], IN type_lines text, IN body_lines text, INOUT log_head bigint DEFAULT NULL::bigint, INOUT clock double precision DEFAULT NULL::double precision, INOUT unwritten text[] DEFAULT NULL::text[], INOUT replayed text[] DEFAULT NULL::text[], IN checked_version text DEFAULT NULL::text, IN known_position bigint DEFAULT 0, IN known_id uuid DEFAULT NULL::uuid, INOUT history_changed boolean DEFAULT false, INOUT last_id uuid DEFAULT NULL::uuid)
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: identify_database(); Type: FUNCTION; Schema: shiplock; Owner: -
--

CREATE FUNCTION shiplock.identify_database(OUT identity text, OUT timeline text) RETURNS record
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: is_synchronous(); Type: FUNCTION; Schema: shiplock; Owner: -
--

CREATE FUNCTION shiplock.is_synchronous() RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
  select current_setting('synchronous_standby_names') <> '' and current_setting('synchronous_commit') <> 'local'
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: claim_key_secret; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.claim_key_secret (
    secret text NOT NULL
);


--
-- Name: deploy_log_chunks; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.deploy_log_chunks (
    deployment_id text NOT NULL,
    start bigint NOT NULL,
    next bigint NOT NULL,
    gzipped bytea NOT NULL
);
ALTER TABLE ONLY shiplock.deploy_log_chunks ALTER COLUMN gzipped SET STORAGE EXTERNAL;


--
-- Name: deploy_logs; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.deploy_logs (
    deployment_id text NOT NULL,
    project text NOT NULL,
    size bigint NOT NULL,
    written_at bigint NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.events (
    "position" bigint NOT NULL,
    revision bigint NOT NULL,
    id uuid NOT NULL,
    stream text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL
);
ALTER TABLE ONLY shiplock.events ALTER COLUMN body SET STATISTICS 0;


--
-- Name: history; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.history (
    singleton boolean DEFAULT true NOT NULL,
    identity text NOT NULL,
    timeline text,
    lost_at bigint DEFAULT 0 NOT NULL,
    pending_loss json,
    last_event json,
    last_event_position numeric DEFAULT 0 NOT NULL,
    log_end numeric DEFAULT 0 NOT NULL,
    CONSTRAINT history_singleton_check CHECK (singleton)
);


--
-- Name: history_version; Type: VIEW; Schema: shiplock; Owner: -
--

CREATE VIEW shiplock.history_version AS
 SELECT concat_ws(' '::text, date_part('epoch'::text, pg_postmaster_start_time()), history.tableoid, history.lost_at) AS version
   FROM shiplock.history;


--
-- Name: login_key; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.login_key (
    key text NOT NULL
);


--
-- Name: migrations; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: provider_keys; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.provider_keys (
    issuer text NOT NULL,
    body text NOT NULL
);


--
-- Name: replicas; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.replicas (
    id uuid NOT NULL,
    seniority bigint NOT NULL,
    token_fingerprint text NOT NULL,
    is_configured boolean NOT NULL,
    is_replaced boolean NOT NULL,
    seen_at bigint NOT NULL
);


--
-- Name: replicas_seniority_seq; Type: SEQUENCE; Schema: shiplock; Owner: -
--

ALTER TABLE shiplock.replicas ALTER COLUMN seniority ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME shiplock.replicas_seniority_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: senders; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.senders (
    receiver text NOT NULL,
    sender uuid NOT NULL,
    until timestamp with time zone NOT NULL
);


--
-- Name: sessions; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.sessions (
    id bigint NOT NULL,
    token_hash text,
    login_code_hash text,
    principal text NOT NULL,
    issuer text NOT NULL,
    provider text NOT NULL,
    claims text NOT NULL,
    epoch bigint NOT NULL,
    expires_at bigint NOT NULL,
    keep_until bigint NOT NULL
);


--
-- Name: sessions_id_seq; Type: SEQUENCE; Schema: shiplock; Owner: -
--

ALTER TABLE shiplock.sessions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME shiplock.sessions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: settings; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.settings (
    name text NOT NULL,
    value text NOT NULL
);


--
-- Name: snapshots; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.snapshots (
    stream text NOT NULL COLLATE pg_catalog."C",
    format integer NOT NULL,
    revision bigint NOT NULL,
    event_id uuid NOT NULL,
    state text NOT NULL
);


--
-- Name: uptime; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.uptime (
    singleton boolean DEFAULT true NOT NULL,
    alive_at timestamp with time zone NOT NULL,
    resumed_at timestamp with time zone NOT NULL,
    shift_ms bigint DEFAULT 0 NOT NULL,
    machine_offset double precision,
    CONSTRAINT uptime_singleton_check CHECK (singleton)
);


--
-- Name: webhook_cursors; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.webhook_cursors (
    receiver text NOT NULL,
    since timestamp with time zone NOT NULL,
    sent_through bigint DEFAULT 0 NOT NULL,
    since_shift_ms bigint DEFAULT 0 NOT NULL
);


--
-- Name: webhook_retries; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.webhook_retries (
    receiver text NOT NULL,
    seq bigint NOT NULL,
    attempts integer NOT NULL,
    due_at timestamp with time zone NOT NULL
);


--
-- Name: witnesses; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.witnesses (
    id uuid NOT NULL,
    timeline text,
    seen_at timestamp with time zone NOT NULL
);


--
-- Name: workers; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.workers (
    principal text NOT NULL,
    project text NOT NULL,
    environment text NOT NULL,
    scope text NOT NULL,
    ready_until bigint NOT NULL,
    busy_until bigint NOT NULL
);


--
-- Name: audit; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.audit (
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    revision bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    project text COLLATE pg_catalog."C",
    environment text COLLATE pg_catalog."C",
    principal text NOT NULL COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    actor_principal text,
    actor_verified_by text,
    request_id text NOT NULL COLLATE pg_catalog."C",
    body text
)
PARTITION BY LIST (type);
ALTER TABLE ONLY shiplock_views.audit ALTER COLUMN body SET STATISTICS 0;


--
-- Name: audit_decisions; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.audit_decisions (
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    revision bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    project text COLLATE pg_catalog."C",
    environment text COLLATE pg_catalog."C",
    principal text NOT NULL COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    actor_principal text,
    actor_verified_by text,
    request_id text NOT NULL COLLATE pg_catalog."C",
    body text
);
ALTER TABLE ONLY shiplock_views.audit_decisions ALTER COLUMN body SET STATISTICS 0;


--
-- Name: audit_heartbeats; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.audit_heartbeats (
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    revision bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    project text COLLATE pg_catalog."C",
    environment text COLLATE pg_catalog."C",
    principal text NOT NULL COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    actor_principal text,
    actor_verified_by text,
    request_id text NOT NULL COLLATE pg_catalog."C",
    body text
);
ALTER TABLE ONLY shiplock_views.audit_heartbeats ALTER COLUMN body SET STATISTICS 0;


--
-- Name: checkpoint; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.checkpoint (
    "position" numeric NOT NULL,
    seq bigint NOT NULL,
    version integer NOT NULL,
    quarantine text
);


--
-- Name: clock_steps; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.clock_steps (
    seq bigint NOT NULL,
    size_ms double precision NOT NULL,
    before_ms double precision NOT NULL,
    after_ms double precision NOT NULL,
    shift_ms double precision NOT NULL
);


--
-- Name: deployments; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.deployments (
    seq bigint NOT NULL,
    requested_at timestamp with time zone NOT NULL,
    awaits_approval boolean NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    run_by text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    version text COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    body text NOT NULL
);
ALTER TABLE ONLY shiplock_views.deployments ALTER COLUMN body SET STATISTICS 0;


--
-- Name: environments; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.environments (
    due_at timestamp with time zone,
    attention_since bigint,
    attention_until bigint,
    live_fence bigint,
    busy boolean NOT NULL,
    destroyed boolean NOT NULL,
    unknown_name boolean NOT NULL,
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    deployment_ids text COLLATE pg_catalog."C",
    search_text text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE ONLY shiplock_views.environments ALTER COLUMN body SET STATISTICS 0;


--
-- Name: samples; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.samples (
    seq bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    ms bigint,
    measure text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    deployment_id text COLLATE pg_catalog."C"
);


--
-- Name: slugs; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.slugs (
    slug text NOT NULL COLLATE pg_catalog."C",
    generation bigint NOT NULL,
    project text COLLATE pg_catalog."C",
    body text
);
ALTER TABLE ONLY shiplock_views.slugs ALTER COLUMN body SET STATISTICS 0;


--
-- Name: snapshots; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.snapshots (
    segment integer NOT NULL,
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    deployment_ids text COLLATE pg_catalog."C",
    body text NOT NULL
);
ALTER TABLE ONLY shiplock_views.snapshots ALTER COLUMN body SET STATISTICS 0;


--
-- Name: time_order; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.time_order (
    latest_ms double precision NOT NULL,
    disorder_ms double precision NOT NULL,
    last_ms double precision,
    last_shift_ms double precision NOT NULL
);


--
-- Name: audit_decisions; Type: TABLE ATTACH; Schema: shiplock_views; Owner: -
--

ALTER TABLE ONLY shiplock_views.audit ATTACH PARTITION shiplock_views.audit_decisions DEFAULT;


--
-- Name: audit_heartbeats; Type: TABLE ATTACH; Schema: shiplock_views; Owner: -
--

ALTER TABLE ONLY shiplock_views.audit ATTACH PARTITION shiplock_views.audit_heartbeats FOR VALUES IN ('DeploymentHeartbeat');


--
-- Data for Name: claim_key_secret; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.claim_key_secret (secret) FROM stdin;
3417e07e-ba69-47da-9be8-ffb0191a8406fe825feb-23f3-48f4-a682-d94eb1dad2fc
\.


--
-- Data for Name: deploy_log_chunks; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.deploy_log_chunks (deployment_id, start, next, gzipped) FROM stdin;
dep_myhq9ovzdd86e5a3a9ee	0	25	\\x1f8b08000000000004030b2dc8c94f4cc9cc4b57305648cbcc492d7ed4b04ce1d19cc95c00fd09842219000000
\.


--
-- Data for Name: deploy_logs; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.deploy_logs (deployment_id, project, size, written_at) FROM stdin;
dep_myhq9ovzdd86e5a3a9ee	acme/shop	25	1803902400000
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.events ("position", revision, id, stream, type, body) FROM stdin;
1	0	e222515d-489f-490f-8db5-f820748eebb4	control	TokenCreated	{"v":2,"type":"TokenCreated","at":"2027-03-01T12:00:00.000Z","requestId":"req_myhq9oby0f14c2593bb1","principal":"admin","project":null,"environment":null,"data":{"projects":null,"environments":null,"expiresAt":null,"name":"ci","role":"deployer","teams":["ci"]},"secrets":{"tokenHash":"6NLVmoVHf7NCRUbCodZ7H4Op1nGrPCUgEHXfxD6xP3w"}}
2	0	83578657-cfec-4ff3-8f54-20b15014ab01	project-acme/shop	PublishRequested	{"v":2,"type":"PublishRequested","at":"2027-03-01T12:00:00.000Z","requestId":"req_myhq9ovy0a45619651c6","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhq9ovzdd86e5a3a9ee","arrivedAt":"2027-03-01T12:00:00.000Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":300,"version":"v1","teams":["ci"]}}
3	1	fd832317-5ab6-4fc0-963f-13e2bf2c4806	project-acme/shop	DeploymentClaimed	{"v":2,"type":"DeploymentClaimed","at":"2027-03-01T12:00:00.000Z","requestId":"req_myhq9ovy0a45619651c6","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhq9ovzdd86e5a3a9ee","fence":1,"runBy":"caller"},"secrets":{"tokenHash":"gQ28BVHPpzoYDkPp0P2LYhQFgPQLBOX-oQe7GCad8pE"}}
4	2	4bef64e4-338a-4fc0-87ea-5d80b3e64545	project-acme/shop	PublishRequested	{"v":2,"type":"PublishRequested","at":"2027-03-01T12:00:00.000Z","requestId":"req_myhq9oz26c6e4ebcec46","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhq9oz354bf3e059b47","arrivedAt":"2027-03-01T12:00:00.000Z","runBy":"caller","kind":"deploy","onConflict":"queue","leaseSeconds":300,"version":"v2","teams":["ci"]}}
5	3	393194a9-8766-49cb-be06-2a50f2240590	project-acme/shop	DeploymentQueued	{"v":2,"type":"DeploymentQueued","at":"2027-03-01T12:00:00.000Z","requestId":"req_myhq9oz26c6e4ebcec46","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhq9oz354bf3e059b47","waitingSince":"2027-03-01T12:00:00.000Z"},"secrets":{"tokenHash":"te3H0hDY2JaIdt7banlCix8aEAKDQ2MzhwtpIElXnE8"}}
\.


--
-- Data for Name: history; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.history (singleton, identity, timeline, lost_at, pending_loss, last_event, last_event_position, log_end) FROM stdin;
t	5 16391 725 7727050977098704209	00000001	0	\N	\N	0	0
\.


--
-- Data for Name: login_key; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.login_key (key) FROM stdin;
176d8b98-54d8-4e36-ac66-63a3011a431a
\.


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.migrations (version, applied_at) FROM stdin;
1	2027-01-04 20:24:15.130702+00
2	2027-01-04 20:24:15.130702+00
3	2027-01-04 20:24:15.130702+00
4	2027-01-04 20:24:15.130702+00
5	2027-01-04 20:24:15.130702+00
6	2027-01-04 20:24:15.130702+00
7	2027-01-04 20:24:15.130702+00
8	2027-01-04 20:24:15.130702+00
9	2027-01-04 20:24:15.130702+00
\.


--
-- Data for Name: provider_keys; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.provider_keys (issuer, body) FROM stdin;
http://127.0.0.1:39667	{"keys":[{"kty":"RSA","use":"sig","kid":"8cac211e-9a39-4a64-aafb-a472bfe7cd12","e":"AQAB","n":"rTfULKtOFWptl_26ASzWqJIX0nsc41frPKHLx_iNjD8FPGFGpnkG7JRCcxJVWpmsh8fFq1fyV-VO3mzq0eqkagbwN0sgIy0X14xIAdiIkrqoZX7DKkdKSm4uBndDiJUwiUdb7KnfQZM1AcSmbodPjMNNsTvCamu4Py4Vz62ESHsFKtmCV4Lc0RBT4kN2MeSx9oDtk7_HV55dXDT-Vk8ojUlDH_hTHV_nii8kxejFmgVyam7ikn_iMC7PZm-IrKl4bJhZz3knRaQOB-w-Ads7m6aOfWKIV4Xn-M9IacywRFKueSCTWaD5xL1U074A2577kZGAMclqFTbehcOFl6zRRQ"}],"algorithms":["RS256"],"withdrawn":[]}
\.


--
-- Data for Name: replicas; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.replicas (id, seniority, token_fingerprint, is_configured, is_replaced, seen_at) FROM stdin;
f9dd2d93-10dc-4175-b74a-f2e48ed0542c	1	57989e2c4de571b12f660f7bdb9f6e05	t	f	1803902400000
\.


--
-- Data for Name: senders; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.senders (receiver, sender, until) FROM stdin;
\.


--
-- Data for Name: sessions; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.sessions (id, token_hash, login_code_hash, principal, issuer, provider, claims, epoch, expires_at, keep_until) FROM stdin;
1	pPrA-EKcbLQCfdfEciYDsNbxJWdXsknlI9jSTBSN98Q	\N	company:ana@example.com	http://127.0.0.1:36835	company	{"sub":"ana","email":"ana@example.com","email_verified":true,"preferred_username":"ana","groups":["release"],"nonce":"KnW9EgQjUP7keSfXtrAqdBSEnmaRnEe3aUqalv3XSIE","aud":"shiplock","exp":1799094856,"iat":1799094256,"iss":"http://127.0.0.1:36835"}	0	1803931200000	1803942000000
\.


--
-- Data for Name: settings; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.settings (name, value) FROM stdin;
event_store	postgres
log_commit	
\.


--
-- Data for Name: snapshots; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.snapshots (stream, format, revision, event_id, state) FROM stdin;
\.


--
-- Data for Name: uptime; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.uptime (singleton, alive_at, resumed_at, shift_ms, machine_offset) FROM stdin;
\.


--
-- Data for Name: webhook_cursors; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.webhook_cursors (receiver, since, sent_through, since_shift_ms) FROM stdin;
\.


--
-- Data for Name: webhook_retries; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.webhook_retries (receiver, seq, attempts, due_at) FROM stdin;
\.


--
-- Data for Name: witnesses; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.witnesses (id, timeline, seen_at) FROM stdin;
7dfcae8f-1d07-4950-aed1-7fbbcf67df94	00000001	2027-01-04 20:24:16.03286+00
\.


--
-- Data for Name: workers; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.workers (principal, project, environment, scope, ready_until, busy_until) FROM stdin;
ci	blog	*	{"projects":null,"environments":null}	0	1803902415000
\.


--
-- Data for Name: audit_decisions; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.audit_decisions (seq, at, revision, type, project, environment, principal, actor, actor_principal, actor_verified_by, request_id, body) FROM stdin;
1	2027-03-01 12:00:00+00	0	TokenCreated	\N	\N	admin	\N	\N	\N	req_myhq9oby0f14c2593bb1	{"projects":null,"environments":null,"expiresAt":null,"name":"ci","role":"deployer","teams":["ci"]}
2	2027-03-01 12:00:00+00	0	PublishRequested	acme/shop	production	ci	\N	\N	\N	req_myhq9ovy0a45619651c6	\N
3	2027-03-01 12:00:00+00	1	DeploymentClaimed	acme/shop	production	ci	\N	\N	\N	req_myhq9ovy0a45619651c6	\N
4	2027-03-01 12:00:00+00	2	PublishRequested	acme/shop	production	ci	\N	\N	\N	req_myhq9oz26c6e4ebcec46	\N
5	2027-03-01 12:00:00+00	3	DeploymentQueued	acme/shop	production	ci	\N	\N	\N	req_myhq9oz26c6e4ebcec46	\N
\.


--
-- Data for Name: audit_heartbeats; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.audit_heartbeats (seq, at, revision, type, project, environment, principal, actor, actor_principal, actor_verified_by, request_id, body) FROM stdin;
\.


--
-- Data for Name: checkpoint; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.checkpoint ("position", seq, version, quarantine) FROM stdin;
5	5	3	\N
\.


--
-- Data for Name: clock_steps; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.clock_steps (seq, size_ms, before_ms, after_ms, shift_ms) FROM stdin;
\.


--
-- Data for Name: deployments; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.deployments (seq, requested_at, awaits_approval, id, project, environment, status, run_by, kind, version, actor, body) FROM stdin;
3	2027-03-01 12:00:00+00	f	dep_myhq9ovzdd86e5a3a9ee	acme/shop	production	running	caller	deploy	v1	\N	{"id":"dep_myhq9ovzdd86e5a3a9ee","project":"acme/shop","environment":"production","status":"running","waitingFor":null,"workers":null,"revision":1,"version":"v1","previousVersion":null,"actor":null,"principal":"ci","teams":["ci"],"requestId":"req_myhq9ovy0a45619651c6","source":null,"runUrl":null,"slug":null,"metadata":null,"kind":"deploy","runBy":"caller","onConflict":"reject","sequence":null,"counter":null,"override":null,"rollbackTo":null,"rollbackReason":null,"leaseSeconds":300,"startTimeoutSeconds":null,"maxRunSeconds":null,"holdOnAbandon":false,"fence":1,"holder":null,"progress":null,"error":null,"url":null,"cancelRequested":false,"reason":null,"stoppedBy":null,"supersededBy":null,"lateResult":null,"requestedAt":"2027-03-01T12:00:00.000Z","notBefore":null,"claimedAt":"2027-03-01T12:00:00.000Z","startedAt":"2027-03-01T12:00:00.000Z","lastHeartbeatAt":"2027-03-01T12:00:00.000Z","expiresAt":"2027-03-01T12:05:00.000Z","endedAt":null,"internal":{"tokenHash":"gQ28BVHPpzoYDkPp0P2LYhQFgPQLBOX-oQe7GCad8pE"}}
5	2027-03-01 12:00:00+00	f	dep_myhq9oz354bf3e059b47	acme/shop	production	queued	caller	deploy	v2	\N	{"id":"dep_myhq9oz354bf3e059b47","project":"acme/shop","environment":"production","status":"queued","waitingFor":"turn","workers":null,"revision":3,"version":"v2","previousVersion":null,"actor":null,"principal":"ci","teams":["ci"],"requestId":"req_myhq9oz26c6e4ebcec46","source":null,"runUrl":null,"slug":null,"metadata":null,"kind":"deploy","runBy":"caller","onConflict":"queue","sequence":null,"counter":null,"override":null,"rollbackTo":null,"rollbackReason":null,"leaseSeconds":300,"startTimeoutSeconds":null,"maxRunSeconds":null,"holdOnAbandon":false,"fence":null,"holder":null,"progress":null,"error":null,"url":null,"cancelRequested":false,"reason":null,"stoppedBy":null,"supersededBy":null,"lateResult":null,"requestedAt":"2027-03-01T12:00:00.000Z","notBefore":null,"claimedAt":null,"startedAt":null,"lastHeartbeatAt":"2027-03-01T12:00:00.000Z","expiresAt":"2027-03-01T12:05:00.000Z","endedAt":null,"internal":{"tokenHash":"te3H0hDY2JaIdt7banlCix8aEAKDQ2MzhwtpIElXnE8","waitingSince":"2027-03-01T12:00:00.000Z"}}
\.


--
-- Data for Name: environments; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.environments (due_at, attention_since, attention_until, live_fence, busy, destroyed, unknown_name, project, environment, deployment_ids, search_text, body) FROM stdin;
2027-03-01 12:05:00+00	\N	\N	\N	t	f	f	acme/shop	production	dep_myhq9ovzdd86e5a3a9ee dep_myhq9oz354bf3e059b47	acme/shop production running v1 by ci queued waiting nothing live	[{"project":"acme/shop","name":"production","fence":1,"holder":"dep_myhq9ovzdd86e5a3a9ee","queue":["dep_myhq9oz354bf3e059b47"],"live":null,"liveUncertain":null,"liveUncertainBecause":null,"destroyed":false,"holds":[],"counters":[],"versions":{"succeeded":[],"lastTried":null},"superseding":null,"longestLeaseSeconds":300,"undecided":null,"waits":{"dep_myhq9oz354bf3e059b47":[[1803902400000,"turn",true]]}}]
\.


--
-- Data for Name: samples; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.samples (seq, at, ms, measure, project, environment, deployment_id) FROM stdin;
\.


--
-- Data for Name: slugs; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.slugs (slug, generation, project, body) FROM stdin;
\.


--
-- Data for Name: snapshots; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.snapshots (segment, project, environment, deployment_ids, body) FROM stdin;
\.


--
-- Data for Name: time_order; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.time_order (latest_ms, disorder_ms, last_ms, last_shift_ms) FROM stdin;
1803902400000	0	1803902400000	0
\.


--
-- Name: replicas_seniority_seq; Type: SEQUENCE SET; Schema: shiplock; Owner: -
--

SELECT pg_catalog.setval('shiplock.replicas_seniority_seq', 3, true);


--
-- Name: sessions_id_seq; Type: SEQUENCE SET; Schema: shiplock; Owner: -
--

SELECT pg_catalog.setval('shiplock.sessions_id_seq', 1, true);


--
-- Name: deploy_log_chunks deploy_log_chunks_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.deploy_log_chunks
    ADD CONSTRAINT deploy_log_chunks_pkey PRIMARY KEY (deployment_id, next);


--
-- Name: deploy_logs deploy_logs_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.deploy_logs
    ADD CONSTRAINT deploy_logs_pkey PRIMARY KEY (deployment_id);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.events
    ADD CONSTRAINT events_pkey PRIMARY KEY ("position");


--
-- Name: events events_stream_revision_key; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.events
    ADD CONSTRAINT events_stream_revision_key UNIQUE (stream, revision);


--
-- Name: history history_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (singleton);


--
-- Name: login_key login_key_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.login_key
    ADD CONSTRAINT login_key_pkey PRIMARY KEY (key);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


--
-- Name: provider_keys provider_keys_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.provider_keys
    ADD CONSTRAINT provider_keys_pkey PRIMARY KEY (issuer);


--
-- Name: replicas replicas_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);


--
-- Name: senders senders_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.senders
    ADD CONSTRAINT senders_pkey PRIMARY KEY (receiver);


--
-- Name: sessions sessions_login_code_hash_key; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.sessions
    ADD CONSTRAINT sessions_login_code_hash_key UNIQUE (login_code_hash);


--
-- Name: sessions sessions_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (id);


--
-- Name: sessions sessions_token_hash_key; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.sessions
    ADD CONSTRAINT sessions_token_hash_key UNIQUE (token_hash);


--
-- Name: settings settings_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);


--
-- Name: snapshots snapshots_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (stream);


--
-- Name: uptime uptime_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.uptime
    ADD CONSTRAINT uptime_pkey PRIMARY KEY (singleton);


--
-- Name: webhook_cursors webhook_cursors_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.webhook_cursors
    ADD CONSTRAINT webhook_cursors_pkey PRIMARY KEY (receiver);


--
-- Name: webhook_retries webhook_retries_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.webhook_retries
    ADD CONSTRAINT webhook_retries_pkey PRIMARY KEY (receiver, seq);


--
-- Name: witnesses witnesses_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.witnesses
    ADD CONSTRAINT witnesses_pkey PRIMARY KEY (id);


--
-- Name: workers workers_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (principal, project, environment);


--
-- Name: clock_steps clock_steps_pkey; Type: CONSTRAINT; Schema: shiplock_views; Owner: -
--

ALTER TABLE ONLY shiplock_views.clock_steps
    ADD CONSTRAINT clock_steps_pkey PRIMARY KEY (seq);


--
-- Name: deployments deployments_pkey; Type: CONSTRAINT; Schema: shiplock_views; Owner: -
--

ALTER TABLE ONLY shiplock_views.deployments
    ADD CONSTRAINT deployments_pkey PRIMARY KEY (id);


--
-- Name: environments environments_pkey; Type: CONSTRAINT; Schema: shiplock_views; Owner: -
--

ALTER TABLE ONLY shiplock_views.environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (project, environment);


--
-- Name: slugs slugs_pkey; Type: CONSTRAINT; Schema: shiplock_views; Owner: -
--

ALTER TABLE ONLY shiplock_views.slugs
    ADD CONSTRAINT slugs_pkey PRIMARY KEY (slug);


--
-- Name: snapshots snapshots_pkey; Type: CONSTRAINT; Schema: shiplock_views; Owner: -
--

ALTER TABLE ONLY shiplock_views.snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (project, environment, segment);


--
-- Name: deploy_logs_project_idx; Type: INDEX; Schema: shiplock; Owner: -
--

CREATE INDEX deploy_logs_project_idx ON shiplock.deploy_logs USING btree (project);


--
-- Name: sessions_principal_idx; Type: INDEX; Schema: shiplock; Owner: -
--

CREATE INDEX sessions_principal_idx ON shiplock.sessions USING btree (principal);


--
-- Name: webhook_retries_receiver_due_at_idx; Type: INDEX; Schema: shiplock; Owner: -
--

CREATE INDEX webhook_retries_receiver_due_at_idx ON shiplock.webhook_retries USING btree (receiver, due_at);


--
-- Name: audit_decisions_actor_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_actor_seq_idx ON shiplock_views.audit_decisions USING btree (actor, seq) WHERE (actor IS NOT NULL);


--
-- Name: audit_decisions_at_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_at_idx ON shiplock_views.audit_decisions USING btree (at);


--
-- Name: audit_decisions_environment_project_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_environment_project_seq_idx ON shiplock_views.audit_decisions USING btree (environment, project, seq);


--
-- Name: audit_decisions_principal_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_principal_seq_idx ON shiplock_views.audit_decisions USING btree (principal, seq);


--
-- Name: audit_project_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_project_seq_idx ON ONLY shiplock_views.audit USING btree (project, seq);


--
-- Name: audit_decisions_project_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_project_seq_idx ON shiplock_views.audit_decisions USING btree (project, seq);


--
-- Name: audit_decisions_request_id_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_request_id_idx ON shiplock_views.audit_decisions USING btree (request_id);


--
-- Name: audit_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_seq_idx ON ONLY shiplock_views.audit USING btree (seq);


--
-- Name: audit_decisions_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_seq_idx ON shiplock_views.audit_decisions USING btree (seq);


--
-- Name: audit_decisions_seq_idx1; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_seq_idx1 ON shiplock_views.audit_decisions USING btree (seq) WHERE (type = ANY (ARRAY['FreezeSet'::text, 'FreezeLifted'::text, 'RecoveryStarted'::text, 'RecoveryPauseExtended'::text, 'RecoveryPauseEnded'::text, 'PolicySet'::text, 'PolicyRemoved'::text]));


--
-- Name: audit_decisions_type_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_type_seq_idx ON shiplock_views.audit_decisions USING btree (type, seq) WHERE (type <> ALL (ARRAY['PublishRequested'::text, 'DeploymentClaimed'::text]));


--
-- Name: audit_heartbeats_project_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_heartbeats_project_seq_idx ON shiplock_views.audit_heartbeats USING btree (project, seq);


--
-- Name: audit_heartbeats_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_heartbeats_seq_idx ON shiplock_views.audit_heartbeats USING btree (seq);


--
-- Name: deployments_actor_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX deployments_actor_seq_idx ON shiplock_views.deployments USING btree (actor, seq) WHERE (actor IS NOT NULL);


--
-- Name: deployments_environment_project_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX deployments_environment_project_seq_idx ON shiplock_views.deployments USING btree (environment, project, seq);


--
-- Name: deployments_project_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX deployments_project_seq_idx ON shiplock_views.deployments USING btree (project, seq);


--
-- Name: deployments_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX deployments_seq_idx ON shiplock_views.deployments USING btree (seq);


--
-- Name: deployments_status_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX deployments_status_seq_idx ON shiplock_views.deployments USING btree (status, seq) WHERE (status <> 'succeeded'::text);


--
-- Name: environments_attention_until_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX environments_attention_until_idx ON shiplock_views.environments USING btree (attention_until) WHERE (attention_until IS NOT NULL);


--
-- Name: environments_due_at_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX environments_due_at_idx ON shiplock_views.environments USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: environments_project_environment_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX environments_project_environment_idx ON shiplock_views.environments USING btree (project, environment) WHERE busy;


--
-- Name: samples_project_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX samples_project_seq_idx ON shiplock_views.samples USING btree (project, seq);


--
-- Name: samples_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX samples_seq_idx ON shiplock_views.samples USING btree (seq);


--
-- Name: slugs_project_slug_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX slugs_project_slug_idx ON shiplock_views.slugs USING btree (project, slug);


--
-- Name: audit_decisions_project_seq_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_project_seq_idx ATTACH PARTITION shiplock_views.audit_decisions_project_seq_idx;


--
-- Name: audit_decisions_seq_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_seq_idx ATTACH PARTITION shiplock_views.audit_decisions_seq_idx;


--
-- Name: audit_heartbeats_project_seq_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_project_seq_idx ATTACH PARTITION shiplock_views.audit_heartbeats_project_seq_idx;


--
-- Name: audit_heartbeats_seq_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_seq_idx ATTACH PARTITION shiplock_views.audit_heartbeats_seq_idx;


--
-- Name: deploy_log_chunks deploy_log_chunks_deployment_id_fkey; Type: FK CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.deploy_log_chunks
    ADD CONSTRAINT deploy_log_chunks_deployment_id_fkey FOREIGN KEY (deployment_id) REFERENCES shiplock.deploy_logs(deployment_id) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--

\unrestrict gd19CevDUMlYnCfcIt9Y6v4yqOpyeDXphtsk904Ihc5regEDvUUUD670BZwZ4Ci

