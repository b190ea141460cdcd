import { routes } from '../../src/contract/index.js';
import { asRehearsal } from '../../src/replay/engine/rehearsal.js';
import { explain, readIncident, replay, stepsOf } from '../../src/replay/index.js';
import { describeExplanation } from '../../src/wording/index.js';
import { bodyOf, environmentPath, newProject } from '../support/api.js';
import { until } from '../support/until.js';
import { useHistoryServer } from './history-server.js';

const { server, clock, exported, replayed } = useHistoryServer();
const freeze = async (name: string, body: object) =>
  bodyOf(await server.api.send('PUT', `/v1/freezes/${name}`, { reason: 'incident', project: name, ...body }));

/** What the server says of a request. A replay of the project's export must agree with the record, and say the same. */
async function explained(project: string, { body: { requestId } }: { body: { requestId: string } }) {
  const [explanation] = bodyOf(await server.api.get(`/v1/explanations?requestId=${requestId}`)).items;
  const result = await replayed(project);
  expect(result.differences).toEqual([]);
  const lane = result.lanes.find((each) => each.requestId === requestId)!;
  expect(explain(result, lane)).toMatchObject(explanation);
  return describeExplanation(explanation).join('\n');
}

test('an outdated request is explained with both numbers, its counter and the deploy that is newer', async () => {
  const { api } = server;
  const project = newProject();
  const place = { environment: 'fix/#42-größe', counter: 'deploy.yml' };
  await api.deploy(project, { ...place, version: 'v24', sequence: 24 });
  const hotfix = await api.deploy(project, { environment: place.environment, version: 'hotfix' });
  await api.deploy(project, { ...place, counter: 'other.yml', sequence: 1, kind: 'task' });
  const [older, reRun] = [
    await api.publish(project, { ...place, sequence: 2 }),
    await api.publish(project, { ...place, sequence: 24 }),
  ];

  expect(await explained(project, older)).toMatch(
    /fix\/#42-größe[^]*sequence 2 of counter "deploy.yml" is below 24.*\nNewer: .*version v24/,
  );
  expect(await explained(project, reRun)).toContain(
    `has run before, and deployment ${hotfix.deployment.id} came after it`,
  );
  const rehearsed = replay(
    asRehearsal(readIncident(await exported(project, { environment: place.environment }))),
  );
  expect(rehearsed.lanes.map((lane) => lane.replayed.status)).toEqual(
    rehearsed.lanes.map((lane) => lane.observed.status),
  );
});

test('a rollback with no target finds the default again, which under another policy can be another', async () => {
  const { api } = server;
  const project = newProject();
  await api.deploy(project, { version: 'v1' });
  const second = await api.claim(project, { version: 'v2' });
  clock.advance(1);
  await api.publish(project, { version: 'v3' });
  const undecidable = await api.rollback(project);
  clock.advance(1);
  await api.complete(second);
  clock.advance(600);
  const since = clock.iso();
  await api.complete(bodyOf(await api.rollback(project)));

  expect(await explained(project, undecidable)).toMatch(/409 publish_in_progress/);
  expect(await replayed(project, {}, { since })).toMatchObject({
    differences: [],
    replayed: { live: [{ version: 'v1' }] },
  });
  const queued = await replayed(project, { onConflict: 'queue' });
  expect(queued.replayed.live).toMatchObject([{ version: 'v2' }]);
  expect(stepsOf(queued.lanes.at(-1)!.replayed).at(-1)!.text).toMatch(/back on v2$/);

  const wrongTarget = (await exported(project)).replace(
    /"rollbackTo":"\w+"/,
    `"rollbackTo":"${second.deployment.id}"`,
  );
  expect(replay(readIncident(wrongTarget)).differences).toMatchObject([
    { recorded: expect.stringContaining(second.deployment.id) },
  ]);
});

test('a freeze ends for a rollback once it allows them', async () => {
  const { api } = server;
  const project = newProject();
  for (const version of ['v1', 'v2']) await api.deploy(project, { version });
  clock.advance(20);
  await freeze(project, {});
  const [rollback, publish] = [await api.rollback(project), await api.publish(project)];
  clock.advance(20);
  await freeze(project, { allowRollbacks: true });
  clock.advance(20);
  await api.complete(bodyOf(await api.rollback(project)));

  expect(await explained(project, rollback)).toMatch(/20 s after the request: admin lifted it/);
  expect(await explained(project, publish)).toMatch(/Block ended: +not yet/);
});

test('a claim that waited for a busy worker does so in a replay, whatever the lease', async () => {
  const { api } = server;
  const project = newProject();
  const claim = await api.claim(project, { runBy: 'orchestrator', leaseSeconds: 5 });
  bodyOf(await api.send('POST', '/v1/workers', { holder: 'worker', project, busy: true }));
  for (const round of [1, 2]) {
    clock.advance(5);
    await until(async () => (await api.audit(project, { type: 'StartPostponed' })).length === round);
  }
  await api.complete(bodyOf(await api.start(claim)));

  expect((await replayed(project)).differences).toEqual([]);
  const { lanes, from } = await replayed(project, { leaseSeconds: 1 });
  expect(lanes[0]!.replayed).toMatchObject({ status: 'succeeded', startedAt: from + 10_000 });
});

test('a step of the clock changes no decision, and no duration of a what-if', async () => {
  const { api } = server;
  const project = newProject();
  const holder = await api.claim(project, { version: 'v1' });
  clock.advance(5);
  clock.step(86_400);
  const refused = await api.publish(project, { version: 'v2' });
  clock.advance(5);
  await api.heartbeat(holder);
  clock.step(-86_000);
  await api.complete(holder);

  expect(await explained(project, refused)).toMatch(/Heartbeating: yes/);
  const { lanes, from } = await replayed(project, { onConflict: 'queue' });
  expect(lanes.map((lane) => lane.replayed)).toMatchObject([
    { status: 'succeeded', endedAt: from + 410_000 },
    { status: 'succeeded', startedAt: from + 410_000 },
  ]);
});

test('a request that gets the claim by cancelling an unstarted one was granted, and no heartbeat was due from that', async () => {
  const { api } = server;
  const project = newProject();
  await api.publish(project, { runBy: 'orchestrator' });
  const of = ({ deployment }: { deployment: { requestId: string } }) => ({ body: deployment });
  const waiter = await api.claim(project, { onConflict: 'latest' });
  expect(await explained(project, of(waiter))).toMatch(/202 queued[^]*none was due/);
  const winner = await api.claim(project, { onConflict: 'cancel' });
  expect(await explained(project, of(winner))).toMatch(/201 granted/);
});

test('a recovery is part of exports, explanations and reads of the past', async () => {
  const { api } = server;
  const project = newProject();
  await api.deploy(project, { version: 'v1' });
  const claim = await api.claim(project, { runBy: 'orchestrator' });
  clock.advance(20);
  bodyOf(await api.send('POST', '/v1/recovery', { reason: 'The disk was restored.' }));
  await until(async () => (await api.deployment(claim)).status === 'cancelled');
  clock.advance(20);
  const since = clock.iso();
  const paused = await api.publish(project, { override: 'urgent' });
  clock.advance(20);
  for (const each of ['secret-project', project])
    bodyOf(await api.send('POST', routes.endRecoveryPause.path, { project: each, reason: 'checked' }));
  await api.deploy(project, { version: 'v2' });

  expect(await explained(project, paused)).toMatch(
    /the pause after a recovery: .*disk was restored[^]*admin ended it/,
  );
  expect(await exported(project)).not.toContain('secret-project');
  expect((await replayed(project, {}, { since })).differences).toEqual([]);
  const { lanes } = await replayed(project, { onConflict: 'queue' });
  expect(lanes.map((lane) => lane.replayed.status)).toEqual([
    'succeeded',
    'cancelled',
    'rejected',
    'succeeded',
  ]);
  expect(bodyOf(await api.get(`${environmentPath(project)}?at=${since}`))).toMatchObject({
    liveUncertainBecause: 'recovery',
    freezes: [paused.body.freeze],
  });
});
