import { type Api, bodyOf, deploymentPath, environmentPath, newProject } from '../support/api.js';
import { violationsIn } from '../support/log.js';
import { useReplicas } from '../support/replica.js';
import { applyPolicies, review } from './calls.js';

const server = useReplicas();
const metadata = { image: 'sha256:good' };
let project: string;
let ci: Api, alice: Api, alicesOther: Api, bob: Api, carol: Api;

beforeAll(async () => {
  const { api } = server;
  const approver = (person: string) => api.withToken('deployer', { person, teams: ['release'] });
  ci = await api.withToken('deployer');
  [alice, alicesOther, bob] = [await approver('alice'), await approver('alice'), await approver('bob')];
  carol = await api.withToken('deployer', { person: 'carol', environments: ['production'] });
  const rules = { approvals: { from: ['team:release'] }, after: { environment: 'staging' } };
  bodyOf(
    await applyPolicies(api, { policies: [{ name: 'production', environment: 'production', ...rules }] }),
  );
});

/** v1 is live in production, and `new` in staging. */
beforeEach(async () => {
  project = newProject();
  await server.api.deploy(project, { version: 'v1', metadata, override: 'the first deploy' });
  await ci.deploy(project, { environment: 'staging', version: 'new', metadata });
});

afterEach(async () => expect(await violationsIn(server.storeOf())).toEqual([]));

const inbox = async (api: Api) => bodyOf(await api.get(`/v1/approvals?project=${project}`)).items;

test('a promotion waits for approval, and a waiting caller learns of its claim', async () => {
  const { status, body: claim } = await alice.publish(project, { from: 'staging' });
  expect([status, claim.granted]).toEqual([202, false]);
  expect(claim.deployment).toMatchObject({
    waitingFor: 'approval',
    version: 'new',
    metadata,
    promotedFrom: { environment: 'staging' },
  });
  const waiting = alice.get(`${deploymentPath(claim.deployment)}?wait=30&after=${claim.deployment.revision}`);

  expect((await review(bob, 'approve', claim, { reason: 'looks right' })).body.tooLate).toBe(false);
  expect((await waiting).body.deployment).toMatchObject({
    status: 'running',
    approval: { state: 'approved', approvedBy: [{ person: 'bob', reason: 'looks right' }] },
  });
  expect((await alice.heartbeat(claim)).body.granted).toBe(true);
  await alice.complete(claim);
  expect((await alice.environment(project)).live).toMatchObject({ version: 'new', metadata });
});

test('the inbox shows what would change, what staging says, and whether the caller may approve', async () => {
  const claim = await alice.claim(project, { version: 'new' });
  await ci.deploy(project, { environment: 'staging', version: 'newer' });
  expect(await inbox(bob)).toMatchObject([
    {
      deployment: { id: claim.deployment.id, approval: { needs: [{ from: ['team:release'], missing: 1 }] } },
      mayApprove: true,
      whyNot: null,
      live: { version: 'v1' },
      after: [
        {
          environment: 'staging',
          success: { version: 'new' },
          live: { version: 'newer' },
          isLeftBehind: false,
        },
      ],
    },
  ]);
  expect(await inbox(alice)).toMatchObject([
    { mayApprove: false, whyNot: expect.stringMatching(/your own/) },
  ]);
  expect(await inbox(carol)).toMatchObject([{ mayApprove: false, after: [] }]);

  await review(bob, 'decline', claim, { reason: 'not today' });
  expect(await inbox(bob)).toEqual([]);
  expect((await alice.heartbeat(claim)).body).toMatchObject({
    code: 'claim_lost',
    detail: expect.stringContaining('bob declined it: not today'),
  });
});

test('from needs a scope that covers the other environment, and something live there', async () => {
  expect((await carol.publish(project, { from: 'staging' })).body.code).toBe('forbidden');
  for (const from of ['production', 'nowhere'])
    expect((await ci.publish(project, { from })).body).toMatchObject({ status: 400, field: 'from' });
});

describe('no unapproved version goes live', () => {
  const ask = (more = {}) => alice.claim(project, { version: 'new', ...more });
  const isPending = { status: 202, body: { granted: false, deployment: { waitingFor: 'approval' } } };
  const isDenied = (rule: string) => ({ status: 403, body: { code: 'policy_denied', rule } });

  afterEach(async () => {
    expect(await ci.environment(project)).toMatchObject({ current: null, live: { version: 'v1', metadata } });
  });

  test.each(['task', 'destroy'])('as a %s', async (kind) => {
    expect(await ci.publish(project, { kind, version: 'new' })).toMatchObject(isPending);
  });

  test('by a rollback to a request, or to a success of another environment', async () => {
    const staged = (await ci.environment(project, 'staging')).live;
    for (const target of [{ to: (await ask()).deployment.id }, { to: staged.id }, { toVersion: 'new' }])
      expect((await ci.rollback(project, target)).status).toBe(400);
  });

  test('by a rollback with other metadata, staged or not', async () => {
    const rollback = { toVersion: 'v1', metadata: { image: 'sha256:evil' } };
    expect(await ci.rollback(project, rollback)).toMatchObject(isDenied('after'));
    await ci.deploy(project, { environment: 'staging', version: 'v1', metadata: rollback.metadata });
    expect(await ci.rollback(project, rollback)).toMatchObject(isPending);
  });

  test('by a rollback to a version that was rolled back', async () => {
    const approved = await ask();
    await review(bob, 'approve', approved);
    await alice.complete(approved);
    await ci.complete(bodyOf(await ci.rollback(project)));
    expect(await ci.rollback(project, { toVersion: 'new' })).toMatchObject(isPending);
  });

  test('by start, a heartbeat or a result', async () => {
    expect((await ci.start(await ask({ runBy: 'orchestrator' }))).body.code).toBe('not_claimed');
    const claim = await ask();
    expect((await ci.start(claim)).body.code).toBe('not_claimed');
    expect((await alice.heartbeat(claim)).body.granted).toBe(false);
    expect((await alice.complete(claim)).body.code).toBe('not_claimed');
  });

  test('by from', async () => {
    expect(await ci.publish(project, { from: 'staging' })).toMatchObject(isPending);
    await ci.deploy(project, { environment: 'preview', version: 'unstaged' });
    expect(await ci.publish(project, { from: 'preview' })).toMatchObject(isDenied('after'));
  });

  test('by a second token, a token that is no person, or an admin, each on the record', async () => {
    const claim = await ask();
    for (const caller of [alice, alicesOther, ci, carol, server.api])
      expect(await review(caller, 'approve', claim)).toMatchObject(isDenied('approvals'));
    expect(await ci.audit(project, { type: 'ActionDenied' })).toHaveLength(5);
  });

  test('by a token that the approver makes, as an admin', async () => {
    const dave = await server.api.withToken('admin', { person: 'dave', teams: ['release'] });
    const claim = await (await dave.withToken('deployer')).claim(project, { version: 'new' });
    expect(await review(dave, 'approve', claim)).toMatchObject(isDenied('approvals'));
    const puppet = { name: newProject(), role: 'deployer', person: 'eve', teams: ['release'] };
    expect((await dave.send('POST', '/v1/tokens', puppet)).status).toBe(403);
  });

  test('by a batch', async () => {
    const claim = await ask();
    const requests = [
      { method: 'POST', path: `${environmentPath(project)}/publish`, body: { version: 'new' } },
      { method: 'POST', path: `${deploymentPath(claim.deployment)}/approve`, body: {} },
    ];
    expect(bodyOf(await alice.send('POST', '/v1/batch', { requests })).answers).toMatchObject([
      isPending,
      isDenied('approvals'),
    ]);
  });

  test('by repeating a request, pending or approved, with its key', async () => {
    const task = { kind: 'task', key: 'run-1' };
    const claim = await alice.claim(project, task);
    expect(await alice.publish(project, task)).toMatchObject(isPending);
    await review(bob, 'approve', claim);
    expect((await alice.publish(project, { version: 'new', key: 'run-1' })).status).toBe(422);
    await alice.complete(claim);
    expect((await alice.publish(project, task)).body.code).toBe('claim_lost');
  });

  test('by replacing a request before its approval arrives', async () => {
    const seen = await ask({ onConflict: 'latest' });
    const swapped = await ask({ onConflict: 'latest', source: 'swapped' });
    expect((await review(bob, 'approve', seen)).body.tooLate).toBe(true);
    expect((await ci.deployment(swapped)).waitingFor).toBe('approval');
  });

  test('with other metadata than staging had', async () => {
    expect(await ci.publish(project, { version: 'new', metadata: {} })).toMatchObject(isDenied('after'));
    expect((await ci.publish(project, { from: 'staging', metadata: {} })).status).toBe(400);
  });

  test('by an override, by fields that the server fills in, or by another spelling', async () => {
    expect((await alice.publish(project, { version: 'new', override: 'trust me' })).status).toBe(403);
    for (const field of ['person', 'teams', 'priorSuccesses', 'promotedFrom', 'rollbackTo', 'targetFence'])
      expect((await ci.publish(project, { [field]: 'x' })).body).toMatchObject({ status: 400, field });
    const respelt = { environment: ' Production', version: 'new' };
    expect(await ci.publish(project.toUpperCase(), respelt)).toMatchObject(isPending);
  });
});
