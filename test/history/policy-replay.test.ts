import { explain, readIncident, replay, stepsOf } from '../../src/replay/index.js';
import { describeExplanation } from '../../src/wording/index.js';
import { bodyOf, newProject } from '../support/api.js';
import { until } from '../support/until.js';
import { useHistoryServer } from './history-server.js';
import { setPolicies, review } from '../policies/calls.js';

const { server, clock, exported, replayed, explained } = useHistoryServer();
const project = newProject();
const production = { name: 'production', project, environment: 'production' };
const rules = {
  after: { environment: 'staging' },
  approvals: { from: ['team:release'] },
  workers: ['team:ops', 'admin'],
};
/** What the story below leaves, by name. */
const made: Record<string, any> = {};
let halfway: string;

const told = async (requestId: string) =>
  describeExplanation(bodyOf(await explained({ requestId })).items[0]).join('\n');

beforeAll(async () => {
  const { api } = server;
  const ana = await api.withToken('deployer', { person: 'ana', teams: ['release'] });
  const bob = await api.withToken('deployer', { person: 'bob' });
  const worker = await api.withToken('deployer', { teams: ['ops'] });
  const ask = (version: string, more = {}) => api.claim(project, { version, leaseSeconds: 3600, ...more });
  const others = Array.from({ length: 30 }, (_, index) => ({
    name: `many-${index}`,
    project,
    holdOnAbandon: true,
  }));
  await setPolicies(api, { ...production, ...rules }, { name: 'elsewhere', project: 'other' });
  clock.advance(60);
  for (const version of ['v1', 'v2', 'v3']) await api.deploy(project, { version, environment: 'staging' });
  made.unstaged = (await api.publish(project, { version: 'v9' })).body;

  made.approved = await api.claim(project, { from: 'staging', runBy: 'orchestrator' });
  clock.advance(30);
  made.outsider = (await review(bob, 'approve', made.approved)).body;
  expect(made.outsider.status).toBe(403);
  clock.advance(30);
  halfway = clock.iso();
  bodyOf(await review(ana, 'approve', made.approved, { reason: 'looks good' }));
  expect((await bob.start(made.approved)).status).toBe(403);
  const started = bodyOf(await worker.start(made.approved));
  clock.advance(20);
  bodyOf(await worker.complete(started));

  made.declined = await ask('v2');
  clock.advance(5);
  bodyOf(await review(ana, 'decline', made.declined, { reason: 'not today' }));
  made.overridden = await ask('v8', { override: 'the site is down' });
  bodyOf(await api.complete(made.overridden));

  const rollback = await api.send('POST', `/v1/projects/${project}/environments/staging/rollback`, {
    toVersion: 'v1',
  });
  bodyOf(await api.complete(bodyOf(rollback)));
  made.leftBehind = (await api.publish(project, { version: 'v3' })).body;

  made.expired = await api.claim(project, { version: 'v1', runBy: 'orchestrator' });
  clock.advance(24 * 3600);
  await until(async () => (await api.deployment(made.expired)).endedAt);

  made.tightened = await api.claim(project, { version: 'v1', runBy: 'orchestrator' });
  bodyOf(await review(ana, 'approve', made.tightened));
  clock.advance(20);
  await setPolicies(api, ...others, { ...production, ...rules, requireSequence: true });
  expect((await worker.start(made.tightened)).body.code).toBe('claim_lost');
  clock.advance(20);
  await setPolicies(api, { ...production, project: 'other' });
  await api.deploy(project, { version: 'free' });
  clock.advance(1);
}, 90_000);

test.each([
  ['the whole history', () => ({})],
  ['one environment', () => ({ environment: 'production' })],
  ['a part that begins while a request waits for approval', () => ({ since: halfway })],
])('an export of %s replays to the same decisions', async (_, query) => {
  const { differences, lanes } = await replayed(project, {}, query());
  expect(differences).toEqual([]);
  expect(lanes.map(({ replayed }) => replayed.status)).toEqual(lanes.map(({ observed }) => observed.status));
  expect(await exported(project, query())).not.toContain('elsewhere');
});

test.each([
  ['an approver outside the team', (text) => text.replaceAll('"teams":["release"]', '"teams":["sales"]')],
  ['a worker outside the team', (text) => text.replaceAll('"teams":["ops"]', '"teams":["sales"]')],
  ['a weaker policy', (text) => text.replaceAll('"after":{"environment":"staging"},', '')],
])('a replay notices %s', async (_, change) => {
  const text = await exported(project);
  expect(change(text)).not.toBe(text);
  expect(replay(readIncident(change(text))).differences).not.toEqual([]);
});

test('a waiter from before an after rule replays to its claim, from any part of the history', async () => {
  const { api } = server;
  const project = newProject();
  const request = { version: 'v2', metadata: { image: 'a' }, leaseSeconds: 3600 };
  await api.deploy(project, { ...request, environment: 'staging' });
  const holder = await api.claim(project, { version: 'v1', leaseSeconds: 3600 });
  const waiter = await api.claim(project, { ...request, onConflict: 'queue' });
  clock.advance(20);
  const since = clock.iso();
  await setPolicies(api, { name: 'later', project, after: { environment: 'staging', soakSeconds: 30 } });
  clock.advance(20);
  bodyOf(await api.complete(holder));
  expect((await api.deployment(waiter)).status).toBe('running');
  for (const query of [{}, { since }, { environment: 'production' }])
    expect((await replayed(project, {}, query)).differences).toEqual([]);
});

test('under other settings, policies hold and approvers answer when they did', async () => {
  const { lanes, assumptions } = await replayed(project, { onConflict: 'queue' });
  const endOf = (claim) =>
    stepsOf(lanes.find(({ deploymentId }) => deploymentId === claim.deployment.id)!.replayed).map(
      ({ text }) => text,
    );
  expect(endOf(made.approved)).toEqual([
    '202 queued for approval',
    'approved by ana (looks good)',
    'granted after waiting 1 min',
    'succeeded after 20 s',
  ]);
  expect(endOf(made.declined).at(-1)).toContain('ana declined it: not today');
  expect(endOf(made.expired).at(-1)).toContain('not approved within 24 hours');
  expect(assumptions.join(' ')).toContain('Approvers answer when they really did');
});

test('explain names the policies, the rule and the people', async () => {
  expect(await told(made.unstaged.requestId)).toMatch(
    /403 policy_denied[^]*Policies: +production \(revision \d+\)\nRefused: +policy production, rule after: Version v9 has not/,
  );
  expect(await told(made.approved.deployment.requestId)).toMatch(
    /wait for approval[^]*Promoted: +from staging[^]*Approval: +approved by ana \(looks good\) at \S+ 1 min after/,
  );
  expect(await told(made.outsider.requestId)).toMatch(/Not allowed: .*tried to approve.*"bob" is not among/);
  expect(await told(made.declined.deployment.requestId)).toContain('declined by ana (not today)');
  expect(await told(made.expired.deployment.requestId)).toContain('lacking 1 approval from team:release');
  expect(await told(made.overridden.deployment.requestId)).toContain(
    'Overridden:   rule after of policy production',
  );
  expect(await told(made.tightened.deployment.requestId)).toContain('rule requireSequence');
});

test('a replay explains these requests as the server does', async () => {
  const result = await replayed(project);
  for (const lane of result.lanes) {
    const { windowEnd, ...offline } = explain(result, lane)!;
    expect(offline).toEqual(bodyOf(await explained({ requestId: lane.requestId })).items[0]);
  }
});

test("a project's audit log has the policies that covered it, and no others", async () => {
  const names = (await server.api.audit(project, { type: 'PolicySet' })).map(({ data }) => data.name);
  expect(names).toContain('production');
  expect(names).not.toContain('elsewhere');
});
