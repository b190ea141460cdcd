import { join } from 'node:path';
import { Database } from '../../src/database/database.js';
import { verifyStorage } from '../../src/server/maintenance/verify.js';
import { EventStore } from '../../src/store/event-store.js';
import { ADMIN_TOKEN, newProject } from '../support/api.js';
import { runShiplock, serve, serverVariables } from '../support/process.js';
import { useHistoryServer } from './history-server.js';

const { server, folder, shiplock, freeze } = useHistoryServer();

// Long enough for the views to hold snapshots.
beforeAll(async () => {
  const project = newProject();
  await server.api.claim(project);
  for (let wave = 0; wave < 12; wave++)
    await Promise.all(Array.from({ length: 50 }, () => server.api.publish(project)));
  await freeze(project, { project });
}, 60_000);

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
