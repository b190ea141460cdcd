import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Database } from '../../src/database/database.js';
import { readIncident, replay } from '../../src/replay/index.js';
import { verifyStorage } from '../../src/server/maintenance/verify.js';
import { EventStore } from '../../src/store/event-store.js';
import { ADMIN_TOKEN, bodyOf, environmentPath, newProject, projectPath } from '../support/api.js';
import { runShiplock, serve, serverVariables } from '../support/process.js';
import { useReplicas } from '../support/replica.js';

const server = useReplicas({ variables: { SHIPLOCK_PUBLISH_RATE: '0' } });
const { clock } = server;
const shiplock = (...args: string[]) =>
  runShiplock(args, { SHIPLOCK_URL: server.api.url, SHIPLOCK_TOKEN: ADMIN_TOKEN });
const exported = async (
  project: string,
  query: Record<string, string> = {},
  api = server.api,
): Promise<string> => bodyOf(await api.get(`${projectPath(project)}/export?${new URLSearchParams(query)}`));
const explained = (query: Record<string, string>, api = server.api) =>
  api.get(`/v1/explanations?${new URLSearchParams(query)}`);
const freeze = async (name: string, body: object) =>
  bodyOf(await server.api.send('PUT', `/v1/freezes/${name}`, { reason: 'release', ...body }));
const lift = async (name: string) => bodyOf(await server.api.send('DELETE', `/v1/freezes/${name}`));

let folder: string;
beforeAll(async () => void (folder = await mkdtemp(join(tmpdir(), 'shiplock-history-'))));
afterAll(() => rm(folder, { recursive: true }));

test('time travel and exports give what was seen at the time, across the segments of a long stream', async () => {
  const { api } = server;
  const project = newProject();
  const seen: { at: string; environment: string; state: object }[] = [];
  const look = async () => {
    for (const environment of ['production', 'quiet', 'late'])
      seen.push({ at: clock.iso(), environment, state: await api.environment(project, environment) });
    clock.advance(1);
  };
  await look();
  const quiet = await api.claim(project, { environment: 'quiet', version: 'q1' });
  await look();
  for (let round = 0; round < 4; round++) {
    const claim = await api.claim(project, { version: `v${round}` });
    for (let wave = 0; wave < 6; wave++)
      await Promise.all(Array.from({ length: 50 }, () => api.publish(project)));
    await api.heartbeat(claim, `round ${round}`);
    await look();
    await api.complete(claim);
    if (round === 0) await freeze(project, { project, environment: 'quiet' });
    if (round === 2) await lift(project);
    if (round === 3) await Promise.all([api.complete(quiet), api.deploy(project, { environment: 'late' })]);
    await look();
  }
  for (const { at, environment, state } of seen) {
    expect(bodyOf(await api.get(`${environmentPath(project, environment)}?at=${at}`))).toEqual({
      ...state,
      workers: null,
    });
  }
  const { differences, lanes } = replay(readIncident(await exported(project, { since: seen.at(-7)!.at })));
  expect(differences).toEqual([]);
  expect(lanes.filter((lane) => lane.carriedOver).map((lane) => lane.request.version)).toEqual(['q1', 'v2']);
  expect((await api.get(`${environmentPath(project)}?at=${clock.iso(60)}`)).body).toMatchObject({
    status: 400,
    field: 'at',
  });
}, 90_000);

test('an export replays to the same decisions, with an outage, a freeze and an old rollback target', async () => {
  const { api } = server;
  const project = newProject();
  const old = await api.deploy(project, { version: 'v1', key: 'first' });
  const holder = await api.claim(project, { version: 'v2', key: 'second' });
  clock.advance(1);
  const since = clock.iso();
  clock.outage(400);
  expect((await api.publish(project)).status).toBe(409);
  await api.complete(holder, 'failed', { error: '\u001b[31mred\u009b' });
  clock.advance(1);
  await freeze(project, { project });
  expect((await api.publish(project)).status).toBe(423);
  clock.advance(1);
  await lift(project);
  expect((await api.rollback(project, { to: old.deployment.id })).status).toBe(201);

  const file = join(folder, 'incident.jsonl');
  expect(await shiplock('export', project, '--since', since, '-o', file)).toMatchObject({ code: 0 });
  expect(await readFile(file, 'utf8')).not.toMatch(/tokenHash|secrets|fingerprint|\u009b/);
  const { code, stdout } = await shiplock('replay', file);
  expect(stdout).toContain('The replay reproduces every recorded decision.');
  expect(stdout).toMatch(/409 publish_in_progress[^]*423 environment_frozen[^]*rollback v1/);
  expect([code, stdout.includes('\u001b')]).toEqual([0, false]);
});

test("exports, explanations and verification keep to the token's scope", async () => {
  const { api } = server;
  const project = newProject();
  await api.claim(project, { version: 'hidden-1' });
  await api.claim(project, { environment: 'staging', version: 'shown' });
  clock.advance(1);
  const since = clock.iso();
  const { requestId } = (await api.publish(project, { version: 'hidden-2' })).body;
  await freeze(project, { project, environment: 'production', reason: 'hidden-3' });

  const scoped = await api.withToken('admin', { projects: [project], environments: ['stag*'] });
  expect((await exported(project, { since })).match(/hidden-\d/g)).toEqual(
    expect.arrayContaining(['hidden-1', 'hidden-2', 'hidden-3']),
  );
  const text = await exported(project, { since }, scoped);
  expect([text.includes('shown'), /hidden|production/.test(text)]).toEqual([true, false]);
  const answers = await Promise.all([
    scoped.get(`${projectPath(project)}/export?environment=production`),
    scoped.get(`${projectPath('other')}/export`),
    scoped.send('POST', '/v1/verify'),
    explained({ requestId }, scoped),
    api.get(`${projectPath(newProject())}/export`),
  ]);
  expect(answers.map((answer) => answer.status)).toEqual([403, 403, 403, 404, 404]);
  expect(bodyOf(await explained({ project }, scoped)).items).toMatchObject([{ version: 'shown' }]);
});

test('explain says what was in the way, whether it was heartbeating, and how the block ended', async () => {
  const { api } = server;
  const project = newProject();
  const holder = await api.claim(project, { version: 'v1', actor: 'ci' });
  clock.advance(10);
  const alive = (await api.publish(project)).body.requestId;
  const waiter = await api.claim(project, { onConflict: 'queue' });
  clock.advance(110);
  const at = clock.iso();
  const { requestId } = (await api.publish(project, { version: 'v2' })).body;
  expect(bodyOf(await explained({ requestId: alive })).items).toMatchObject([
    { status: 409, blockedBy: { heartbeating: true, endedAt: null } },
  ]);
  clock.advance(30);
  const release = await api.forceRelease(holder);

  expect((await shiplock('explain', requestId)).stdout.trimEnd().split('\n')).toEqual([
    `Request:      ${requestId} (version v2, token admin)`,
    `Where:        project ${project}, environment production`,
    `When:         ${at}`,
    expect.stringContaining('Answer:       409 publish_in_progress.'),
    `In the way:   deployment ${holder.deployment.id} (version v1, by ci), running for 2 min`,
    expect.stringContaining('Heartbeating: no, it had missed heartbeats: last heard from 2 min earlier'),
    `Block ended:  ${clock.iso()}, 30 s after the request: it was force-released`,
  ]);
  expect(bodyOf(await explained({ project, at: clock.iso(-20), limit: '1' }))).toMatchObject({
    items: [{ requestId }],
    more: true,
  });
  expect(bodyOf(await explained({ requestId: waiter.deployment.requestId })).items).toMatchObject([
    {
      status: 202,
      blockedBy: { deploymentId: holder.deployment.id },
      deployment: { startedAt: clock.iso() },
    },
  ]);
  expect(bodyOf(await explained({ requestId: release.headers.get('x-request-id')! })).items).toMatchObject([
    { status: 201, deployment: { reason: 'forced' } },
  ]);
});

test('explain follows a freeze that is extended and then lifted', async () => {
  const project = newProject();
  await freeze(project, { project, until: clock.iso(10) });
  const { requestId } = (await server.api.publish(project)).body;
  await freeze(project, { project, until: clock.iso(100) });
  clock.advance(50);
  expect(bodyOf(await explained({ requestId })).items[0].freeze).toMatchObject({
    until: clock.iso(50),
    endedAt: null,
  });
  await lift(project);
  expect(bodyOf(await explained({ requestId })).items[0].freeze).toMatchObject({
    endedAt: clock.iso(),
    liftedBy: 'admin',
  });
});

test('a live replay uses throwaway projects, leaves no claim, and reports a server that answers otherwise', async () => {
  const same = await shiplock(
    'replay',
    'examples/triple-publish.csv',
    '--live',
    '--json',
    '--on-conflict',
    'queue',
  );
  const { answers, differences } = JSON.parse(same.stdout).live;
  expect([same.code, differences]).toEqual([0, 0]);
  expect(answers.map((each: any) => each.answer).sort()).toEqual(['201 granted', '202 queued', '202 queued']);
  expect(answers[0].project).toMatch(/^_replay\//);
  expect(await server.api.environment(answers[0].project)).toMatchObject({ current: null, queue: [] });
  expect(await server.api.audit(answers[0].project, { type: 'DeploymentCancelled' })).toHaveLength(3);

  await freeze('rehearsals', { project: '_replay/*' });
  const frozen = await shiplock('replay', 'examples/triple-publish.csv', '--live');
  expect(frozen).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('differs from the offline replay in 3 answers'),
  });
});

test('replay names the file and line of bad input, and prints JSON', async () => {
  const file = join(folder, 'bad.csv');
  await writeFile(file, 'at,project\n03/04/2026 10:00,shop\n');
  const [bad, good] = await Promise.all([
    shiplock('replay', file),
    shiplock('replay', file, '--date-order', 'dmy', '--json'),
  ]);
  expect(bad).toMatchObject({
    code: 64,
    stdout: '',
    stderr: expect.stringMatching(/bad.csv: Line 2: .*ambiguous/),
  });
  expect(JSON.parse(good.stdout)).toMatchObject({
    observed: { started: 1 },
    replayed: { rejected: 0 },
    lanes: [{ number: 1 }],
  });
});

// These come last: they check all that the tests above wrote, and then damage it.
describe('verify', () => {
  const storage = () => ({
    database: server.replicas[0]!.app.get(Database),
    store: server.replicas[0]!.app.get(EventStore),
  });

  test('passes while the server is being written to, and leaves nothing behind', async () => {
    let busy = true;
    const project = newProject();
    const writing = (async () => {
      while (busy) await server.api.deploy(project);
    })();
    const variables = { ...serverVariables(server.storage), SHIPLOCK_TOKEN: ADMIN_TOKEN };
    const runs = [
      shiplock('verify'),
      ...(server.storage.databaseUrl ? [runShiplock(['verify'], variables)] : []),
    ];
    const exits = await Promise.all(runs).finally(() => (busy = false));
    await writing;
    for (const exit of exits)
      expect(exit).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/the guarantees hold[^]*Not checked[^]*Fail closed: all of it/),
      });
    expect(
      await storage().database.query(`select from pg_namespace where nspname like 'shiplock_verify%'`),
    ).toEqual([]);
  });

  test('is done by the server when that holds the embedded database', async () => {
    const embedded = await serve({ dataDir: join(folder, 'embedded') });
    try {
      await embedded.api.deploy('shop');
      const exit = await runShiplock(['verify', '--json'], {
        SHIPLOCK_DATA_DIR: join(folder, 'embedded'),
        SHIPLOCK_PORT: new URL(embedded.url).port,
        SHIPLOCK_TOKEN: ADMIN_TOKEN,
      });
      expect([exit.code, JSON.parse(exit.stdout)]).toEqual([
        0,
        {
          events: 3,
          eventsNotInViews: 0,
          notChecked: expect.arrayContaining([{ guarantee: 'Fail closed', what: expect.any(String) }]),
          violations: [],
        },
      ]);
    } finally {
      await embedded.stop();
    }
  }, 90_000);

  test.each([
    [
      'changed',
      'deployments',
      `update $view set body = replace(body, '"v1"', '"v9"') where $row`,
      /body.version "v9" where a rebuild gives "v1"/,
    ],
    ['missing', 'environments', 'delete from $view where $row', /lacks a row with project "damaged-/],
    [
      'doubled',
      'audit',
      'insert into $view select * from $view where $row',
      /has a row with seq \d+ that a rebuild does not give/,
    ],
  ])('finds a %s row in the %s view', async (_what, table, damage, message) => {
    const project = newProject('damaged');
    await server.api.deploy(project, { version: 'v1' });
    await server.api.environment(project);
    const run = (sql: string) =>
      storage().database.query(
        sql.replaceAll('$view', `shiplock_views.${table}`).replaceAll('$row', `project = '${project}'`),
      );
    await run(`create table saved as select * from $view where $row; ${damage}`);
    const { violations } = await verifyStorage(storage());
    await run('delete from $view where $row; insert into $view select * from saved; drop table saved');
    expect(violations).toEqual([
      { guarantee: 'Views are disposable', message: expect.stringMatching(message), event: null },
    ]);
  });

  test('names the first offending event of a log with a second claim', async () => {
    const project = newProject();
    const { deployment } = await server.api.claim(project);
    const stream = `project-${project}`;
    const stored = await storage().store.read(stream, 0, 2);
    const events = stored.map(({ type, body }) => ({
      id: crypto.randomUUID(),
      type,
      json: JSON.stringify(body).replaceAll(deployment.id, 'dep_second'),
    }));
    await storage().store.append({
      stream,
      expected: { revision: 1, eventId: stored[1]!.id },
      events,
      timeoutMs: 5000,
    });
    const { code, stdout } = await shiplock('verify');
    expect(stdout).toContain(
      `One holder. dep_second got the claim while ${deployment.id} held it.\n  Event 3 of ${stream}`,
    );
    expect(code).toBe(1);
  });
});
