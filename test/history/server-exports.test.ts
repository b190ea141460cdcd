import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SEGMENT_EVENTS } from '../../projections/snapshots/view.js';
import { readIncident, replay } from '../../src/replay/index.js';
import { bodyOf, environmentPath, newProject, projectPath } from '../support/api.js';
import { useHistoryServer } from './history-server.js';

const { server, clock, folder, shiplock, exported, explained, freeze, lift } = useHistoryServer();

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
    // A rejection is two events, so the four rounds fill more than two segments.
    for (let events = 0; events < 0.6 * SEGMENT_EVENTS; events += 100)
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
