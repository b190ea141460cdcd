import { type Api, bodyOf, environmentPath } from '../support/api.js';
import { createTestStorage, type TestStorage } from '../support/database.js';
import { type Replica, startReplica } from '../support/replica.js';
import { applyPolicies, putPolicy } from './calls.js';

// Embedded, a change of policy has no other replica to wait for.
let storage: TestStorage;
let replica: Replica;
let admin: Api;
let tenant: Api;

beforeAll(async () => {
  storage = await createTestStorage({ embedded: true });
  replica = await startReplica(storage.settings);
  admin = replica.api;
  tenant = await admin.withToken('admin', { projects: ['acme/*'], environments: ['production', 'qa'] });
}, 90_000);

afterAll(async () => {
  await replica.stop();
  await storage.drop();
});

beforeEach(async () => bodyOf(await applyPolicies(admin, { policies: [], prune: true })));

const listed = async (api = admin) => bodyOf(await api.get('/v1/policies')).items;
const names = async (api = admin) => (await listed(api)).map(({ name }: any) => name);
const own = { project: 'acme/*', environment: 'production' };

test('a policy is set, replaced and removed, and a revision is never given twice', async () => {
  const first = bodyOf(await putPolicy(admin, 'Guard', { deployers: ['Team:Release'] })).policy;
  expect(first).toMatchObject({ name: 'guard', project: '*', deployers: ['team:release'], by: 'admin' });
  expect(bodyOf(await putPolicy(admin, 'guard', { deployers: ['team:release'] })).policy).toEqual(first);
  expect((await admin.publish('shop')).body).toMatchObject({
    status: 403,
    policy: 'guard',
    rule: 'deployers',
  });

  expect(bodyOf(await admin.send('DELETE', '/v1/policies/guard')).policy).toEqual(first);
  expect((await admin.send('DELETE', '/v1/policies/guard')).status).toBe(404);
  expect((await admin.publish('shop')).status).toBe(201);
  expect(bodyOf(await putPolicy(admin, 'guard', {})).policy.revision).toBeGreaterThan(first.revision);
});

test.each([
  [{ aprovals: {} }, 'aprovals'],
  [{ approvals: { count: 0 } }, 'approvals.count'],
  [{ deployers: [] }, 'deployers'],
  [{ workers: 'ci' }, 'workers'],
  [{ after: { environment: 'stag*' } }, 'after.environment'],
  [{ environment: 'staging', after: { environment: 'staging' } }, 'after.environment'],
  [{ kinds: ['task'], after: { environment: 'staging' } }, 'after'],
  [{ kinds: ['task'], requireSequence: true }, 'requireSequence'],
  [{ approvals: { count: 2, from: ['ana@example.com'] } }, 'approvals.count'],
  [{ locks: { db: 'mine' } }, 'locks.db'],
])('%j is refused, with its field', async (body, field) => {
  expect((await putPolicy(admin, 'guard', body)).body).toMatchObject({ status: 400, field });
});

test('what applies to an environment is given for each kind', async () => {
  const policies = [
    { name: 'all', requireSequence: true },
    { name: 'migrations', project: '*/shop', kinds: ['task'], holdOnFailure: true },
    { name: 'elsewhere', environment: 'staging' },
  ];
  await applyPolicies(admin, { policies });
  expect(bodyOf(await admin.get(`${environmentPath('acme/shop')}/policies`))).toMatchObject({
    policies: [policies[0], policies[1]],
    kinds: { deploy: ['all'], task: ['all', 'migrations'], destroy: ['all'] },
  });
});

test('a misspelt environment is refused on the record, and does not come to exist', async () => {
  await putPolicy(admin, 'names', { onlyEnvironments: ['production'] });
  const refusal = (await admin.publish('typo', { environment: 'prod' })).body;
  expect(refusal).toMatchObject({ code: 'policy_denied', rule: 'onlyEnvironments' });
  expect(await admin.audit('typo', { requestId: refusal.requestId })).toMatchObject([
    { type: 'PublishRequested', data: { policies: [{ name: 'names' }] } },
    { type: 'PublishRejected', data: { code: 'policy_denied', denial: { policy: 'names' } } },
  ]);
  const environments = async () => bodyOf(await admin.get('/v1/environments?project=typo')).items;
  expect(await environments()).toEqual([]);
  await admin.claim('typo', { environment: 'prod', override: 'it is real after all' });
  expect(await environments()).toHaveLength(1);
});

describe('apply', () => {
  const file = [{ name: 'kept' }, { name: 'changed', requireSequence: true }, { name: 'new' }];
  beforeEach(() =>
    applyPolicies(admin, { policies: [{ name: 'kept' }, { name: 'changed' }, { name: 'old' }] }),
  );

  test('shows the difference, and then makes just that, once', async () => {
    const plan = bodyOf(await applyPolicies(admin, { policies: file, prune: true, dryRun: true }));
    expect(plan).toMatchObject({
      unchanged: 1,
      changes: [
        { name: 'changed', before: { name: 'changed' }, after: { requireSequence: true } },
        { name: 'new', before: null },
        { name: 'old', after: null },
      ],
    });
    expect(await names()).toEqual(['changed', 'kept', 'old']);

    const body = { policies: file, prune: true, ifUnchanged: plan.fingerprint };
    expect(bodyOf(await applyPolicies(admin, body)).changes).toEqual(plan.changes);
    expect(await names()).toEqual(['changed', 'kept', 'new']);
    expect(bodyOf(await applyPolicies(admin, body)).changes).toEqual([]);
  });

  test.each([
    ['set', () => putPolicy(admin, 'kept', { holdOnFailure: true })],
    ['removed', () => admin.send('DELETE', '/v1/policies/kept')],
  ])('applies nothing if a policy was %s since', async (_, change) => {
    const { fingerprint } = bodyOf(await applyPolicies(admin, { policies: file, dryRun: true }));
    await change();
    const before = await listed();
    const { body } = await applyPolicies(admin, { policies: file, ifUnchanged: fingerprint });
    expect(body).toMatchObject({ status: 409, code: 'policies_changed' });
    expect(await listed()).toEqual(before);
  });

  test('applies nothing if one policy is refused', async () => {
    const policies = [{ name: 'fine', ...own }, { name: 'too-wide' }];
    expect((await applyPolicies(tenant, { policies })).body.detail).toMatch(/"too-wide" reaches further/);
    expect((await applyPolicies(admin, { policies: [file[2], file[2]] })).body.field).toBe('policies.1.name');
    expect(await names()).toEqual(['changed', 'kept', 'old']);
  });
});

describe('an admin with a scope', () => {
  const others = [
    { name: 'company', approvals: {} },
    { name: 'database', ...own, locks: { db: 'shared' } },
    { name: 'rival', project: 'rival/*', description: 'classified' },
  ];
  beforeEach(() => applyPolicies(admin, { policies: others }));

  test('reads only the policies that can bind it', async () => {
    await putPolicy(tenant, 'ours', own);
    expect(await listed(tenant)).toMatchObject([
      { name: 'company', mayChange: false },
      { name: 'database', mayChange: false },
      { name: 'ours', mayChange: true },
    ]);
    const plan = await applyPolicies(tenant, { policies: [{ name: 'rival', ...own }], dryRun: true });
    expect(JSON.stringify([plan.body, (await tenant.get('/v1/audit')).body])).not.toContain('classified');
  });

  test.each(others.map(({ name }) => name))('can neither replace, remove nor prune %s', async (name) => {
    const before = await listed();
    expect((await putPolicy(tenant, name, own)).status).toBe(403);
    expect((await tenant.send('DELETE', `/v1/policies/${name}`)).status).toBe(403);
    expect(bodyOf(await applyPolicies(tenant, { policies: [], prune: true })).changes).toEqual([]);
    expect(await listed()).toEqual(before);
  });

  test.each([
    [{ ...own, project: 'acme*' }, /reaches further/],
    [{ ...own, environment: '*' }, /reaches further/],
    [{ ...own, locks: { db: 'exclusive' } }, /no scope/],
    [{ ...own, after: { environment: 'secret' } }, /"after"/],
  ])('cannot set %j', async (body, detail) => {
    expect((await putPolicy(tenant, 'ours', body)).body).toMatchObject({
      status: 403,
      detail: expect.stringMatching(detail),
    });
  });

  test('cannot loosen a wider policy with one of its own', async () => {
    await putPolicy(tenant, 'lax', { ...own, deployers: ['*'], requireSequence: false });
    expect((await tenant.publish('acme/shop')).body.deployment.waitingFor).toBe('approval');
  });

  test('has a limited number', async () => {
    const policies = Array.from({ length: 200 }, (_, index) => ({ name: `p${index}`, ...own }));
    bodyOf(await applyPolicies(tenant, { policies }));
    expect((await putPolicy(tenant, 'one-more', own)).body.detail).toMatch(/200 from one admin/);
  });
});
