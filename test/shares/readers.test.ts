import { jest } from '@jest/globals';
import { Database } from '../../src/database/database.js';
import { DeploymentChanges } from '../../src/server/queries/deployment-changes.js';
import { UnreadAnswers } from '../../src/server/shares/unread-answers.js';
import { openFeed } from '../delivery/open-feed.js';
import {
  type Api,
  bodyOf,
  deploymentPath,
  environmentPath,
  newProject,
  projectPath,
} from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { having, RawRequest, times } from '../support/raw-request.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { useSmallLimits } from './small-limits.js';

const server = useReplicas({ variables: { SHIPLOCK_PUBLISH_RATE: '0' } });
const cleanUp = useCleanUp();
const setLimit = useSmallLimits();
const app = () => server.replicas[0]!.app;
const PAGE = '/v1/audit?project=large&limit=1000';
const EXPORT = `${projectPath('large')}/export`;
const ENVIRONMENTS = 490;
let greedy: Api;
let greedyName: string;

function leaveUnread(path: string) {
  const request = new RawRequest(greedy, 'GET', path);
  cleanUp(() => request.socket.destroy());
  return request;
}

const runningPath = async () => deploymentPath((await server.api.environment('large', 'e-0')).current);
const leaveWaiting = async () => leaveUnread(`${await runningPath()}?wait=60`);

async function feedOf(api: Api, query?: object) {
  const feed = await openFeed(api, query);
  cleanUp(feed.close);
  return feed;
}

// More than the system's socket buffers take.
beforeAll(() => {
  const metadata = { log: 'x'.repeat(16_000) };
  return times(ENVIRONMENTS, 20, (n) => server.api.claim('large', { environment: `e-${n}`, metadata }));
}, 90_000);

beforeEach(async () => {
  greedyName = newProject('greedy');
  greedy = await server.api.withToken('viewer', { name: greedyName });
});

test('a token with all its feeds open is refused another, and others are not', async () => {
  setLimit('feeds', 4, 5);
  const [first] = await Promise.all([1, 2, 3, 4].map(() => feedOf(greedy)));
  const { status, body } = await greedy.get('/v1/events');
  expect([status, body.code]).toEqual([429, 'rate_limited']);
  expect(body.detail).toContain(`"${greedyName}" has used up its share of this server's open feeds`);
  await feedOf(server.api);
  first!.close();
  await until(() => feedOf(greedy));
});

test('feeds that are behind or in a crowd get every event in order, beside those of other tokens', async () => {
  const project = newProject();
  const beside = await feedOf(server.api, { project });
  const crowd = await Promise.all(Array.from({ length: 60 }, () => feedOf(greedy, { project })));
  await server.api.deploy(project);
  await beside.read(3);
  const behind = await feedOf(await server.api.withToken('viewer'), { project, after: beside.startsAfter });
  await server.api.deploy(project);
  const expected = await server.api.audit(project);
  for (const feed of [beside, behind, ...crowd]) expect(await feed.read(6)).toEqual(expected);
});

test('a token with all its waits open is refused another, and others are not', async () => {
  setLimit('waits', 4, 5);
  const claim = await server.api.claim(newProject());
  const path = `${deploymentPath(claim.deployment)}?wait=60`;
  const waits = Array.from({ length: 6 }, () => leaveUnread(path));
  await until(() => having(waits, 429) === 2);
  const watch = jest.spyOn(app().get(DeploymentChanges), 'watch');
  const other = server.api.get(path);
  await until(() => watch.mock.calls.length === 1);
  await server.api.complete(claim);
  expect(bodyOf(await other).deployment.status).toBe('succeeded');
  await until(() => having(waits, 200) === 4);
});

test('a token that leaves pages unread gets no more until they are gone, and others do', async () => {
  setLimit('unreadBytes', 100_000, 100_000_000);
  const unread = app().get(UnreadAnswers);
  // Behind a wait on its connection, the page stays in memory however large the system's buffers are.
  const request = await leaveWaiting();
  request.pipeline('GET', PAGE);
  await until(() => !unread.hasRoom(greedyName));
  const { status, body } = await greedy.get(PAGE);
  expect([status, body.detail]).toEqual([429, expect.stringContaining('unread answers')]);
  expect((await server.api.get(PAGE)).status).toBe(200);
  request.socket.destroy();
  expect((await greedy.get(PAGE)).status).toBe(200);
});

test('a connection that piles up pipelined answers is closed, and gives back what it held', async () => {
  setLimit('unreadBytes', 100_000, 200_000);
  const [path, request] = [await runningPath(), await leaveWaiting()];
  for (let n = 0; n < 20; n++) request.pipeline('GET', path);
  await until(() => request.socket.destroyed);
  await until(() => app().get(UnreadAnswers).hasRoom(greedyName));
});

test('a token that leaves its exports unread is refused another, and others are not', async () => {
  setLimit('exports', 1, 2);
  const request = leaveUnread(EXPORT);
  await until(() => request.status === 200);
  const { status, body } = await greedy.get(EXPORT);
  expect([status, body.detail]).toEqual([429, expect.stringContaining('open exports')]);
  expect((await server.api.get(EXPORT)).status).toBe(200);
  request.socket.destroy();
  expect((await greedy.get(EXPORT)).status).toBe(200);
});

test('an export starts with every environment, when they take many pages', async () => {
  const heldAtStart = async () => {
    server.clock.advance(1);
    const [header] = bodyOf(await greedy.get(`${EXPORT}?since=${server.clock.iso()}`)).split('\n');
    return JSON.parse(header).environments.map(({ holder }: any) => holder.environment);
  };
  const names = Array.from({ length: ENVIRONMENTS }, (_, n) => `e-${n}`);
  // First they come from the events alone, and past the thousandth event from the views.
  expect(await heldAtStart()).toEqual(names.sort());
  const later = Array.from({ length: 20 }, (_, n) => `later-${n}`);
  for (const environment of later) await server.api.claim('large', { environment });
  expect(await heldAtStart()).toEqual([...names, ...later].sort());
});

test('more reads than a token may have at once wait for their turn', async () => {
  const answers = await Promise.all(Array.from({ length: 40 }, () => greedy.get(environmentPath('shop'))));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
});

test('reads of the past send no query through the connections of heartbeats', async () => {
  const database = app().get(Database);
  const { urgent } = database;
  const query = jest.fn(urgent.query);
  const spy = jest.spyOn(database, 'urgent', 'get').mockReturnValue({ ...urgent, query } as any);
  cleanUp(() => spy.mockRestore());
  bodyOf(await greedy.get(`${environmentPath('large', 'e-7')}?at=${server.clock.iso()}`));
  bodyOf(await greedy.get(`${EXPORT}?environment=e-7`));
  expect(query.mock.calls.filter(([, values]) => values?.includes('project-large'))).toEqual([]);
});
