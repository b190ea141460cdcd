--
-- PostgreSQL database dump
--

\restrict hX7QIFOuoAoOYjcEbnriGmTUj5ys4RdkhSLjiQvTITBo1Jk8XrNdZfx7AwaizYK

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
-- Name: append(double precision, text, bigint[], uuid[], text, bigint[], uuid[], text, text, bigint, double precision, text[], text[]); Type: PROCEDURE; Schema: shiplock; Owner: -
--

CREATE PROCEDURE shiplock.append(IN deadline double precision, IN stream_lines text, IN expected_revisions bigint[], IN expected_ids uuid[], IN event_stream_lines text, IN revisions bigint[], IN ids uuid[], IN type_lines text, IN body_lines text, INOUT log_head bigint DEFAULT NULL::bigint, INOUT clock double precision DEFAULT NULL::double precision, INOUT unwritten text[] DEFAULT NULL::text[], INOUT replayed text[] DEFAULT NULL::text[])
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


SET default_tablespace = '';

SET default_table_access_method = heap;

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
-- Name: migrations; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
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
    CONSTRAINT uptime_singleton_check CHECK (singleton)
);


--
-- Name: webhook_cursors; Type: TABLE; Schema: shiplock; Owner: -
--

CREATE TABLE shiplock.webhook_cursors (
    receiver text NOT NULL,
    since timestamp with time zone NOT NULL,
    sent_through bigint DEFAULT 0 NOT NULL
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
    request_id text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL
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
    request_id text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL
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
    request_id text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL
);
ALTER TABLE ONLY shiplock_views.audit_heartbeats ALTER COLUMN body SET STATISTICS 0;


--
-- Name: checkpoint; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.checkpoint (
    "position" numeric NOT NULL,
    seq bigint NOT NULL,
    version integer NOT NULL
);


--
-- Name: deployments; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.deployments (
    seq bigint NOT NULL,
    requested_at timestamp with time zone NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    run_by text NOT NULL COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    body text NOT NULL
);
ALTER TABLE ONLY shiplock_views.deployments ALTER COLUMN body SET STATISTICS 0;


--
-- Name: environments; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.environments (
    due_at timestamp with time zone,
    busy boolean NOT NULL,
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    deployment_ids text COLLATE pg_catalog."C",
    body text NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE ONLY shiplock_views.environments ALTER COLUMN body SET STATISTICS 0;


--
-- Name: milestones; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.milestones (
    stretch integer NOT NULL,
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    deployment_ids text COLLATE pg_catalog."C",
    body text NOT NULL
);
ALTER TABLE ONLY shiplock_views.milestones ALTER COLUMN body SET STATISTICS 0;


--
-- Name: time_order; Type: TABLE; Schema: shiplock_views; Owner: -
--

CREATE TABLE shiplock_views.time_order (
    latest_ms double precision NOT NULL,
    disorder_ms double precision NOT NULL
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
-- Data for Name: events; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.events ("position", revision, id, stream, type, body) FROM stdin;
1	0	5ce42b0a-6a64-4303-9a4e-cb9ef7f4380a	control	TokenCreated	{"v":1,"type":"TokenCreated","at":"2027-01-04T19:11:05.330Z","requestId":"req_myhnnkh8807397998977","principal":"admin","project":null,"environment":null,"data":{"name":"ci","role":"deployer","projects":["acme/*"],"environments":null,"expiresAt":null},"secrets":{"tokenHash":"9qQ3mffqDQu27xdrL393Q_YUhXJP-Ocpe1Yx2HzniUg"}}
2	0	7ca7f2a8-d0b8-48a7-9da3-73d968db2587	slug-shop	SlugReserved	{"v":1,"type":"SlugReserved","at":"2027-01-04T19:11:05.337Z","requestId":"req_myhnnkhj34932a6d9324","principal":"ci","project":"acme/shop","environment":null,"data":{"slug":"shop","generation":1}}
3	0	83014206-204d-4808-839b-23d0195b25bb	project-acme/shop	PublishRequested	{"v":1,"type":"PublishRequested","at":"2027-01-04T19:11:05.341Z","requestId":"req_myhnnkhj34932a6d9324","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkhkd767b5b70e6e","arrivedAt":"2027-01-04T19:11:05.335Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":300,"version":"v1","actor":"release-bot","slug":"shop","slugGeneration":1,"metadata":{"image":"shop:1","note":"naïve “quotes” \\\\ and\\ttabs"},"sequence":1},"resumedAt":"2027-01-04T19:11:05.259Z"}
4	1	762c8576-9888-4dcc-b11f-f0bae9eb3ae9	project-acme/shop	DeploymentClaimed	{"v":1,"type":"DeploymentClaimed","at":"2027-01-04T19:11:05.341Z","requestId":"req_myhnnkhj34932a6d9324","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkhkd767b5b70e6e","fence":1,"runBy":"caller"},"secrets":{"tokenHash":"YsklO-wTLePydoWWFL9ytaBWxXGUorR132W1tbiMd44"},"resumedAt":"2027-01-04T19:11:05.259Z"}
5	2	7fb8fa55-9471-4986-98f7-3511c7046da3	project-acme/shop	DeploymentSucceeded	{"v":1,"type":"DeploymentSucceeded","at":"2027-01-04T19:11:05.345Z","requestId":"req_myhnnkhtc8850c0537f2","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkhkd767b5b70e6e"},"resumedAt":"2027-01-04T19:11:05.259Z"}
6	3	969b0e9d-45c7-4e38-8f62-7a53ad0c16fc	project-acme/shop	PublishRequested	{"v":1,"type":"PublishRequested","at":"2027-01-04T19:11:05.349Z","requestId":"req_myhnnkhw87a09e094dc8","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkhw43af66c888d2","arrivedAt":"2027-01-04T19:11:05.348Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":300,"version":"v2","slug":"shop","slugGeneration":1,"sequence":2},"resumedAt":"2027-01-04T19:11:05.259Z"}
7	4	5007d64b-9bca-4618-904d-138b3c7b1cfa	project-acme/shop	DeploymentClaimed	{"v":1,"type":"DeploymentClaimed","at":"2027-01-04T19:11:05.349Z","requestId":"req_myhnnkhw87a09e094dc8","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkhw43af66c888d2","fence":2,"runBy":"caller"},"secrets":{"tokenHash":"Xv4HRfTR39XEmY4KtSz69bLFTX3amqxh5mqEnpNHDaI"},"resumedAt":"2027-01-04T19:11:05.259Z"}
8	5	99a26bbb-bfd0-404a-b7ed-14863d21cbca	project-acme/shop	DeploymentSucceeded	{"v":1,"type":"DeploymentSucceeded","at":"2027-01-04T19:11:05.351Z","requestId":"req_myhnnkhz0a02a43c3b50","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkhw43af66c888d2","url":"https://shop.example.com"},"resumedAt":"2027-01-04T19:11:05.259Z"}
9	6	b8551dcb-802f-49ad-9783-b120e046807a	project-acme/shop	PublishRequested	{"v":1,"type":"PublishRequested","at":"2027-01-04T19:11:05.358Z","requestId":"req_myhnnki64f701e93c2fc","principal":"ci","project":"acme/shop","environment":"staging","data":{"deploymentId":"dep_myhnnki64212ca6f91f4","arrivedAt":"2027-01-04T19:11:05.358Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":300,"version":"v3"},"resumedAt":"2027-01-04T19:11:05.259Z"}
10	7	41d021ef-55ea-416f-8673-90b190970a14	project-acme/shop	DeploymentClaimed	{"v":1,"type":"DeploymentClaimed","at":"2027-01-04T19:11:05.358Z","requestId":"req_myhnnki64f701e93c2fc","principal":"ci","project":"acme/shop","environment":"staging","data":{"deploymentId":"dep_myhnnki64212ca6f91f4","fence":1,"runBy":"caller"},"secrets":{"tokenHash":"lqVxdW7h-O_Opoxn3RwixtNwuD10niWlFm8hByT2DE0"},"resumedAt":"2027-01-04T19:11:05.259Z"}
11	8	108e34df-1f15-4e72-b6fe-f3c4a9f530e7	project-acme/shop	DeploymentFailed	{"v":1,"type":"DeploymentFailed","at":"2027-01-04T19:11:05.360Z","requestId":"req_myhnnki85c363777c644","principal":"ci","project":"acme/shop","environment":"staging","data":{"deploymentId":"dep_myhnnki64212ca6f91f4","error":"The command exited with code 3."},"resumedAt":"2027-01-04T19:11:05.259Z"}
12	9	e2b3c453-cbc3-4714-8b5b-ff53ffd55a60	project-acme/shop	PublishRequested	{"v":1,"type":"PublishRequested","at":"2027-01-04T19:11:05.364Z","requestId":"req_myhnnkibe1a79fa8869b","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkic31b3c799d70e","arrivedAt":"2027-01-04T19:11:05.363Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":3600,"version":"v3","slug":"shop","slugGeneration":1,"sequence":3},"resumedAt":"2027-01-04T19:11:05.259Z"}
13	10	96854d90-d05c-4130-9686-1ffcfbcbec62	project-acme/shop	DeploymentClaimed	{"v":1,"type":"DeploymentClaimed","at":"2027-01-04T19:11:05.364Z","requestId":"req_myhnnkibe1a79fa8869b","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkic31b3c799d70e","fence":3,"runBy":"caller"},"secrets":{"tokenHash":"GnLsBqx-nh19s7gPmT9b6YUXe20c95BBe_dStG5yrYU"},"resumedAt":"2027-01-04T19:11:05.259Z"}
14	11	367c98ed-5a00-4ea9-98ae-d53174b90325	project-acme/shop	DeploymentHeartbeat	{"v":1,"type":"DeploymentHeartbeat","at":"2027-01-04T19:11:05.367Z","requestId":"req_myhnnkie364efe97bdf7","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkic31b3c799d70e","progress":"uploading"},"resumedAt":"2027-01-04T19:11:05.259Z"}
15	12	5256818f-4f06-449a-91ad-6298f6671f1f	project-acme/shop	PublishRequested	{"v":1,"type":"PublishRequested","at":"2027-01-04T19:11:05.370Z","requestId":"req_myhnnkihe60b0e831824","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":null,"arrivedAt":"2027-01-04T19:11:05.369Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":300,"version":"v4","sequence":4},"resumedAt":"2027-01-04T19:11:05.259Z"}
16	13	4ff5eb83-1ac2-437a-91dd-f52fb789a9de	project-acme/shop	PublishRejected	{"v":1,"type":"PublishRejected","at":"2027-01-04T19:11:05.370Z","requestId":"req_myhnnkihe60b0e831824","principal":"ci","project":"acme/shop","environment":"production","data":{"code":"publish_in_progress","blockedBy":{"deploymentId":"dep_myhnnkic31b3c799d70e","status":"running","version":"v3","actor":null,"lastHeartbeatAt":"2027-01-04T19:11:05.367Z","expiresAt":"2027-01-04T20:11:05.367Z"}},"resumedAt":"2027-01-04T19:11:05.259Z"}
17	14	2dc2d5de-7d6e-4823-82db-fa252a27941f	project-acme/shop	PublishRequested	{"v":1,"type":"PublishRequested","at":"2027-01-04T19:11:05.384Z","requestId":"req_myhnnkiv6dc9fbd251e6","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkiw32caa62a8006","arrivedAt":"2027-01-04T19:11:05.383Z","runBy":"caller","kind":"deploy","onConflict":"queue","leaseSeconds":3600,"version":"v4","slug":"shop","slugGeneration":1,"sequence":4},"resumedAt":"2027-01-04T19:11:05.259Z"}
18	15	8b79d1e0-b066-4153-aaf4-bdd5551c5d37	project-acme/shop	DeploymentQueued	{"v":1,"type":"DeploymentQueued","at":"2027-01-04T19:11:05.384Z","requestId":"req_myhnnkiv6dc9fbd251e6","principal":"ci","project":"acme/shop","environment":"production","data":{"deploymentId":"dep_myhnnkiw32caa62a8006","waitingSince":"2027-01-04T19:11:05.384Z"},"secrets":{"tokenHash":"a3kXwDn44dzab8gme_6ivKmsWLfu2X487Mi2i_A0nF4"},"resumedAt":"2027-01-04T19:11:05.259Z"}
19	1	305aad60-0333-4347-a59e-2d6e802ec02d	control	FreezeSet	{"v":1,"type":"FreezeSet","at":"2027-01-04T19:11:05.387Z","requestId":"req_myhnnkiz18bf529d913c","principal":"admin","project":null,"environment":null,"data":{"name":"launch","reason":"The launch","project":"blog","environment":"*","from":null,"until":null,"weekly":null}}
\.


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.migrations (version, applied_at) FROM stdin;
1	2027-01-04 19:11:05.130857+00
2	2027-01-04 19:11:05.130857+00
3	2027-01-04 19:11:05.130857+00
\.


--
-- Data for Name: senders; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.senders (receiver, sender, until) FROM stdin;
\.


--
-- Data for Name: settings; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.settings (name, value) FROM stdin;
event_store	postgres
\.


--
-- Data for Name: snapshots; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.snapshots (stream, format, revision, event_id, state) FROM stdin;
\.


--
-- Data for Name: uptime; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.uptime (singleton, alive_at, resumed_at) FROM stdin;
t	2027-01-04 19:11:05.292013+00	2027-01-04 19:11:05.259878+00
\.


--
-- Data for Name: webhook_cursors; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.webhook_cursors (receiver, since, sent_through) FROM stdin;
\.


--
-- Data for Name: webhook_retries; Type: TABLE DATA; Schema: shiplock; Owner: -
--

COPY shiplock.webhook_retries (receiver, seq, attempts, due_at) FROM stdin;
\.


--
-- Data for Name: audit_decisions; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.audit_decisions (seq, at, revision, type, project, environment, principal, actor, request_id, body) FROM stdin;
1	2027-01-04 19:11:05.33+00	0	TokenCreated	\N	\N	admin	\N	req_myhnnkh8807397998977	{"name":"ci","role":"deployer","projects":["acme/*"],"environments":null,"expiresAt":null}
2	2027-01-04 19:11:05.337+00	0	SlugReserved	acme/shop	\N	ci	\N	req_myhnnkhj34932a6d9324	{"slug":"shop","generation":1}
3	2027-01-04 19:11:05.341+00	0	PublishRequested	acme/shop	production	ci	release-bot	req_myhnnkhj34932a6d9324	{"deploymentId":"dep_myhnnkhkd767b5b70e6e","arrivedAt":"2027-01-04T19:11:05.335Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":300,"version":"v1","actor":"release-bot","slug":"shop","slugGeneration":1,"metadata":{"image":"shop:1","note":"naïve “quotes” \\\\ and\\ttabs"},"sequence":1}
4	2027-01-04 19:11:05.341+00	1	DeploymentClaimed	acme/shop	production	ci	release-bot	req_myhnnkhj34932a6d9324	{"deploymentId":"dep_myhnnkhkd767b5b70e6e","fence":1,"runBy":"caller"}
5	2027-01-04 19:11:05.345+00	2	DeploymentSucceeded	acme/shop	production	ci	release-bot	req_myhnnkhtc8850c0537f2	{"deploymentId":"dep_myhnnkhkd767b5b70e6e"}
6	2027-01-04 19:11:05.349+00	3	PublishRequested	acme/shop	production	ci	\N	req_myhnnkhw87a09e094dc8	{"deploymentId":"dep_myhnnkhw43af66c888d2","arrivedAt":"2027-01-04T19:11:05.348Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":300,"version":"v2","slug":"shop","slugGeneration":1,"sequence":2}
7	2027-01-04 19:11:05.349+00	4	DeploymentClaimed	acme/shop	production	ci	\N	req_myhnnkhw87a09e094dc8	{"deploymentId":"dep_myhnnkhw43af66c888d2","fence":2,"runBy":"caller"}
8	2027-01-04 19:11:05.351+00	5	DeploymentSucceeded	acme/shop	production	ci	\N	req_myhnnkhz0a02a43c3b50	{"deploymentId":"dep_myhnnkhw43af66c888d2","url":"https://shop.example.com"}
9	2027-01-04 19:11:05.358+00	6	PublishRequested	acme/shop	staging	ci	\N	req_myhnnki64f701e93c2fc	{"deploymentId":"dep_myhnnki64212ca6f91f4","arrivedAt":"2027-01-04T19:11:05.358Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":300,"version":"v3"}
10	2027-01-04 19:11:05.358+00	7	DeploymentClaimed	acme/shop	staging	ci	\N	req_myhnnki64f701e93c2fc	{"deploymentId":"dep_myhnnki64212ca6f91f4","fence":1,"runBy":"caller"}
11	2027-01-04 19:11:05.36+00	8	DeploymentFailed	acme/shop	staging	ci	\N	req_myhnnki85c363777c644	{"deploymentId":"dep_myhnnki64212ca6f91f4","error":"The command exited with code 3."}
12	2027-01-04 19:11:05.364+00	9	PublishRequested	acme/shop	production	ci	\N	req_myhnnkibe1a79fa8869b	{"deploymentId":"dep_myhnnkic31b3c799d70e","arrivedAt":"2027-01-04T19:11:05.363Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":3600,"version":"v3","slug":"shop","slugGeneration":1,"sequence":3}
13	2027-01-04 19:11:05.364+00	10	DeploymentClaimed	acme/shop	production	ci	\N	req_myhnnkibe1a79fa8869b	{"deploymentId":"dep_myhnnkic31b3c799d70e","fence":3,"runBy":"caller"}
15	2027-01-04 19:11:05.37+00	12	PublishRequested	acme/shop	production	ci	\N	req_myhnnkihe60b0e831824	{"deploymentId":null,"arrivedAt":"2027-01-04T19:11:05.369Z","runBy":"caller","kind":"deploy","onConflict":"reject","leaseSeconds":300,"version":"v4","sequence":4}
16	2027-01-04 19:11:05.37+00	13	PublishRejected	acme/shop	production	ci	\N	req_myhnnkihe60b0e831824	{"code":"publish_in_progress","blockedBy":{"deploymentId":"dep_myhnnkic31b3c799d70e","status":"running","version":"v3","actor":null,"lastHeartbeatAt":"2027-01-04T19:11:05.367Z","expiresAt":"2027-01-04T20:11:05.367Z"}}
17	2027-01-04 19:11:05.384+00	14	PublishRequested	acme/shop	production	ci	\N	req_myhnnkiv6dc9fbd251e6	{"deploymentId":"dep_myhnnkiw32caa62a8006","arrivedAt":"2027-01-04T19:11:05.383Z","runBy":"caller","kind":"deploy","onConflict":"queue","leaseSeconds":3600,"version":"v4","slug":"shop","slugGeneration":1,"sequence":4}
18	2027-01-04 19:11:05.384+00	15	DeploymentQueued	acme/shop	production	ci	\N	req_myhnnkiv6dc9fbd251e6	{"deploymentId":"dep_myhnnkiw32caa62a8006","waitingSince":"2027-01-04T19:11:05.384Z"}
19	2027-01-04 19:11:05.387+00	1	FreezeSet	\N	\N	admin	\N	req_myhnnkiz18bf529d913c	{"name":"launch","reason":"The launch","project":"blog","environment":"*","from":null,"until":null,"weekly":null}
\.


--
-- Data for Name: audit_heartbeats; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.audit_heartbeats (seq, at, revision, type, project, environment, principal, actor, request_id, body) FROM stdin;
14	2027-01-04 19:11:05.367+00	11	DeploymentHeartbeat	acme/shop	production	ci	\N	req_myhnnkie364efe97bdf7	{"deploymentId":"dep_myhnnkic31b3c799d70e","progress":"uploading"}
\.


--
-- Data for Name: checkpoint; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.checkpoint ("position", seq, version) FROM stdin;
19	19	2
\.


--
-- Data for Name: deployments; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.deployments (seq, requested_at, id, project, environment, status, run_by, actor, body) FROM stdin;
4	2027-01-04 19:11:05.335+00	dep_myhnnkhkd767b5b70e6e	acme/shop	production	succeeded	caller	release-bot	{"id":"dep_myhnnkhkd767b5b70e6e","project":"acme/shop","environment":"production","status":"succeeded","revision":2,"version":"v1","actor":"release-bot","principal":"ci","requestId":"req_myhnnkhj34932a6d9324","source":null,"runUrl":null,"slug":"shop","metadata":{"image":"shop:1","note":"naïve “quotes” \\\\ and\\ttabs"},"kind":"deploy","runBy":"caller","onConflict":"reject","sequence":1,"override":null,"rollbackTo":null,"leaseSeconds":300,"startTimeoutSeconds":null,"maxRunSeconds":null,"holdOnAbandon":false,"fence":1,"holder":null,"progress":null,"error":null,"url":null,"cancelRequested":false,"reason":null,"supersededBy":null,"lateResult":null,"requestedAt":"2027-01-04T19:11:05.335Z","notBefore":null,"claimedAt":"2027-01-04T19:11:05.341Z","startedAt":"2027-01-04T19:11:05.341Z","lastHeartbeatAt":"2027-01-04T19:11:05.341Z","expiresAt":null,"endedAt":"2027-01-04T19:11:05.345Z","internal":{"tokenHash":"YsklO-wTLePydoWWFL9ytaBWxXGUorR132W1tbiMd44"}}
7	2027-01-04 19:11:05.348+00	dep_myhnnkhw43af66c888d2	acme/shop	production	succeeded	caller	\N	{"id":"dep_myhnnkhw43af66c888d2","project":"acme/shop","environment":"production","status":"succeeded","revision":5,"version":"v2","actor":null,"principal":"ci","requestId":"req_myhnnkhw87a09e094dc8","source":null,"runUrl":null,"slug":"shop","metadata":null,"kind":"deploy","runBy":"caller","onConflict":"reject","sequence":2,"override":null,"rollbackTo":null,"leaseSeconds":300,"startTimeoutSeconds":null,"maxRunSeconds":null,"holdOnAbandon":false,"fence":2,"holder":null,"progress":null,"error":null,"url":"https://shop.example.com","cancelRequested":false,"reason":null,"supersededBy":null,"lateResult":null,"requestedAt":"2027-01-04T19:11:05.348Z","notBefore":null,"claimedAt":"2027-01-04T19:11:05.349Z","startedAt":"2027-01-04T19:11:05.349Z","lastHeartbeatAt":"2027-01-04T19:11:05.349Z","expiresAt":null,"endedAt":"2027-01-04T19:11:05.351Z","internal":{"tokenHash":"Xv4HRfTR39XEmY4KtSz69bLFTX3amqxh5mqEnpNHDaI"}}
10	2027-01-04 19:11:05.358+00	dep_myhnnki64212ca6f91f4	acme/shop	staging	failed	caller	\N	{"id":"dep_myhnnki64212ca6f91f4","project":"acme/shop","environment":"staging","status":"failed","revision":8,"version":"v3","actor":null,"principal":"ci","requestId":"req_myhnnki64f701e93c2fc","source":null,"runUrl":null,"slug":null,"metadata":null,"kind":"deploy","runBy":"caller","onConflict":"reject","sequence":null,"override":null,"rollbackTo":null,"leaseSeconds":300,"startTimeoutSeconds":null,"maxRunSeconds":null,"holdOnAbandon":false,"fence":1,"holder":null,"progress":null,"error":"The command exited with code 3.","url":null,"cancelRequested":false,"reason":null,"supersededBy":null,"lateResult":null,"requestedAt":"2027-01-04T19:11:05.358Z","notBefore":null,"claimedAt":"2027-01-04T19:11:05.358Z","startedAt":"2027-01-04T19:11:05.358Z","lastHeartbeatAt":"2027-01-04T19:11:05.358Z","expiresAt":null,"endedAt":"2027-01-04T19:11:05.360Z","internal":{"tokenHash":"lqVxdW7h-O_Opoxn3RwixtNwuD10niWlFm8hByT2DE0"}}
13	2027-01-04 19:11:05.363+00	dep_myhnnkic31b3c799d70e	acme/shop	production	running	caller	\N	{"id":"dep_myhnnkic31b3c799d70e","project":"acme/shop","environment":"production","status":"running","revision":11,"version":"v3","actor":null,"principal":"ci","requestId":"req_myhnnkibe1a79fa8869b","source":null,"runUrl":null,"slug":"shop","metadata":null,"kind":"deploy","runBy":"caller","onConflict":"reject","sequence":3,"override":null,"rollbackTo":null,"leaseSeconds":3600,"startTimeoutSeconds":null,"maxRunSeconds":null,"holdOnAbandon":false,"fence":3,"holder":null,"progress":"uploading","error":null,"url":null,"cancelRequested":false,"reason":null,"supersededBy":null,"lateResult":null,"requestedAt":"2027-01-04T19:11:05.363Z","notBefore":null,"claimedAt":"2027-01-04T19:11:05.364Z","startedAt":"2027-01-04T19:11:05.364Z","lastHeartbeatAt":"2027-01-04T19:11:05.367Z","expiresAt":"2027-01-04T20:11:05.367Z","endedAt":null,"internal":{"tokenHash":"GnLsBqx-nh19s7gPmT9b6YUXe20c95BBe_dStG5yrYU"}}
18	2027-01-04 19:11:05.383+00	dep_myhnnkiw32caa62a8006	acme/shop	production	queued	caller	\N	{"id":"dep_myhnnkiw32caa62a8006","project":"acme/shop","environment":"production","status":"queued","revision":15,"version":"v4","actor":null,"principal":"ci","requestId":"req_myhnnkiv6dc9fbd251e6","source":null,"runUrl":null,"slug":"shop","metadata":null,"kind":"deploy","runBy":"caller","onConflict":"queue","sequence":4,"override":null,"rollbackTo":null,"leaseSeconds":3600,"startTimeoutSeconds":null,"maxRunSeconds":null,"holdOnAbandon":false,"fence":null,"holder":null,"progress":null,"error":null,"url":null,"cancelRequested":false,"reason":null,"supersededBy":null,"lateResult":null,"requestedAt":"2027-01-04T19:11:05.383Z","notBefore":null,"claimedAt":null,"startedAt":null,"lastHeartbeatAt":"2027-01-04T19:11:05.384Z","expiresAt":"2027-01-04T20:11:05.384Z","endedAt":null,"internal":{"tokenHash":"a3kXwDn44dzab8gme_6ivKmsWLfu2X487Mi2i_A0nF4","waitingSince":"2027-01-04T19:11:05.384Z"}}
\.


--
-- Data for Name: environments; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.environments (due_at, busy, project, environment, deployment_ids, body) FROM stdin;
\N	f	acme/shop	staging	\N	[{"project":"acme/shop","name":"staging","fence":1,"holder":null,"queue":[],"live":null,"previousLiveId":null,"liveUncertain":"dep_myhnnki64212ca6f91f4","holds":[],"floor":null,"highestSequence":null,"undecided":null}]
2027-01-04 20:11:05.367+00	t	acme/shop	production	dep_myhnnkhw43af66c888d2 dep_myhnnkic31b3c799d70e dep_myhnnkiw32caa62a8006	[{"project":"acme/shop","name":"production","fence":3,"holder":"dep_myhnnkic31b3c799d70e","queue":["dep_myhnnkiw32caa62a8006"],"live":"dep_myhnnkhw43af66c888d2","previousLiveId":"dep_myhnnkhkd767b5b70e6e","liveUncertain":null,"holds":[],"floor":{"sequence":2,"setBy":"dep_myhnnkhw43af66c888d2"},"highestSequence":4,"undecided":null}]
\.


--
-- Data for Name: milestones; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.milestones (stretch, project, environment, deployment_ids, body) FROM stdin;
\.


--
-- Data for Name: time_order; Type: TABLE DATA; Schema: shiplock_views; Owner: -
--

COPY shiplock_views.time_order (latest_ms, disorder_ms) FROM stdin;
1799089865387	6
\.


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
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


--
-- Name: senders senders_pkey; Type: CONSTRAINT; Schema: shiplock; Owner: -
--

ALTER TABLE ONLY shiplock.senders
    ADD CONSTRAINT senders_pkey PRIMARY KEY (receiver);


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
-- Name: milestones milestones_pkey; Type: CONSTRAINT; Schema: shiplock_views; Owner: -
--

ALTER TABLE ONLY shiplock_views.milestones
    ADD CONSTRAINT milestones_pkey PRIMARY KEY (project, environment, stretch);


--
-- Name: webhook_retries_receiver_due_at_idx; Type: INDEX; Schema: shiplock; Owner: -
--

CREATE INDEX webhook_retries_receiver_due_at_idx ON shiplock.webhook_retries USING btree (receiver, due_at);


--
-- Name: audit_at_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_at_idx ON ONLY shiplock_views.audit USING btree (at);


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
-- Name: audit_decisions_type_seq_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_decisions_type_seq_idx ON shiplock_views.audit_decisions USING btree (type, seq) WHERE (type <> ALL (ARRAY['PublishRequested'::text, 'DeploymentClaimed'::text]));


--
-- Name: audit_heartbeats_at_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX audit_heartbeats_at_idx ON shiplock_views.audit_heartbeats USING btree (at);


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
-- Name: environments_due_at_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX environments_due_at_idx ON shiplock_views.environments USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: environments_project_environment_idx; Type: INDEX; Schema: shiplock_views; Owner: -
--

CREATE INDEX environments_project_environment_idx ON shiplock_views.environments USING btree (project, environment) WHERE busy;


--
-- Name: audit_decisions_at_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_at_idx ATTACH PARTITION shiplock_views.audit_decisions_at_idx;


--
-- Name: audit_decisions_project_seq_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_project_seq_idx ATTACH PARTITION shiplock_views.audit_decisions_project_seq_idx;


--
-- Name: audit_decisions_seq_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_seq_idx ATTACH PARTITION shiplock_views.audit_decisions_seq_idx;


--
-- Name: audit_heartbeats_at_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_at_idx ATTACH PARTITION shiplock_views.audit_heartbeats_at_idx;


--
-- Name: audit_heartbeats_project_seq_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_project_seq_idx ATTACH PARTITION shiplock_views.audit_heartbeats_project_seq_idx;


--
-- Name: audit_heartbeats_seq_idx; Type: INDEX ATTACH; Schema: shiplock_views; Owner: -
--

ALTER INDEX shiplock_views.audit_seq_idx ATTACH PARTITION shiplock_views.audit_heartbeats_seq_idx;


--
-- PostgreSQL database dump complete
--

\unrestrict hX7QIFOuoAoOYjcEbnriGmTUj5ys4RdkhSLjiQvTITBo1Jk8XrNdZfx7AwaizYK

