import { jest } from '@jest/globals';
import { routes } from '../../src/contract/index.js';
import { DeploymentChanges } from '../../src/server/queries/deployment-changes.js';
import { deploymentPath, newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';

const POLICY = {
  description: 'classified',
  project: 'secret-held',
  environment: 'production',
  approvals: {},
};

/**
 * The least role of each route, and what a token scoped to other places gets from it: `refused`, `hidden` as if
 * absent, `filtered`, or an answer about no place (`open`). It is written out so that the routes do not mark their own work.
 */
const TABLE = {
  publish: ['deployer', 'refused', {}],
  rollback: ['deployer', 'refused', {}],
  start: ['deployer', 'refused', { holder: 'worker' }],
  heartbeat: ['deployer', 'refused', { claimToken: 'wrong' }],
  complete: ['deployer', 'refused', { claimToken: 'wrong', outcome: 'failed' }],
  cancel: ['deployer', 'refused', { reason: 'test' }],
  forceRelease: ['admin', 'refused', { reason: 'test' }],
  approve: ['deployer', 'refused', {}],
  decline: ['deployer', 'refused', {}],
  batch: ['viewer', 'open', { requests: [] }],
  announceWorker: ['deployer', 'open', { holder: 'worker', busy: false }],
  getDeployment: ['viewer', 'refused'],
  writeLog: ['deployer', 'refused', { claimToken: 'wrong', offset: 0, text: 'line' }],
  readLog: ['deployer', 'refused'],
  getLogSize: ['viewer', 'refused'],
  getEnvironment: ['viewer', 'refused'],
  listEnvironments: ['viewer', 'filtered'],
  listAttention: ['viewer', 'filtered'],
  listDeployments: ['viewer', 'filtered'],
  listAudit: ['viewer', 'filtered'],
  events: ['viewer', 'filtered'],
  exportIncident: ['viewer', 'refused'],
  explain: ['viewer', 'hidden'],
  verify: ['admin', 'refused'],
  digest: ['admin', 'refused'],
  eraseProject: ['admin', 'refused', { reason: 'test' }],
  getStats: ['viewer', 'open'],
  listSamples: ['viewer', 'filtered'],
  listSlugs: ['viewer', 'refused'],
  reserveSlug: ['admin', 'refused'],
  releaseSlug: ['admin', 'refused'],
  listFreezes: ['viewer', 'filtered'],
  listLocks: ['viewer', 'filtered'],
  setFreeze: [
    'deployer',
    'refused',
    { reason: 'test', project: 'secret-*', environment: 'production', from: '2099-01-01T00:00:00Z' },
  ],
  liftFreeze: ['deployer', 'refused'],
  tryPolicies: ['viewer', 'filtered', { policies: [{ name: 'tried', requireSequence: true }] }],
  listApprovals: ['viewer', 'filtered'],
  listPolicies: ['viewer', 'filtered'],
  getEnvironmentPolicies: ['viewer', 'refused'],
  setPolicy: ['admin', 'refused', POLICY],
  removePolicy: ['admin', 'refused'],
  applyPolicies: ['admin', 'refused', { policies: [{ name: 'planned', ...POLICY }], dryRun: true }],
  recover: ['admin', 'refused', { reason: 'test' }],
  endRecoveryPause: ['admin', 'refused', { reason: 'test' }],
  listTokens: ['admin', 'refused'],
  createToken: ['admin', 'refused', { name: 'made-by-table', role: 'viewer' }],
  rotateToken: ['admin', 'refused', {}],
  getClaimKey: ['deployer', 'open'],
  revokeToken: ['admin', 'refused'],
  createSignInCode: ['admin', 'refused'],
  listSessions: ['admin', 'refused'],
  endSessions: ['admin', 'refused'],
  whoami: ['viewer', 'open'],
};
const ROLES = ['viewer', 'deployer', 'admin'];

describe('role × route × scope', () => {
  const cluster = useReplicas();
  const tokens = {};
  let claim;

  beforeAll(async () => {
    for (const role of ROLES) tokens[role] = await cluster.api.withToken(role);
    tokens.otherProjects = await cluster.api.withToken('admin', { projects: ['public-*'] });
    tokens.otherEnvironments = await cluster.api.withToken('admin', { environments: ['staging'] });
    const policies = ['planned', 'kept'].map((name) => ({ name, ...POLICY }));
    const locking = {
      name: 'locking',
      project: 'secret-locked',
      environment: 'production',
      locks: { classified: 'shared' },
    };
    await cluster.api.send('POST', '/v1/policies', { policies: [...policies, locking] });
    await cluster.api.claim(locking.project, { version: 'classified' });
    await cluster.api.claim(POLICY.project, { version: 'classified', runBy: 'orchestrator' });
  });

  beforeEach(async () => {
    const project = newProject('secret');
    await cluster.api.complete(await cluster.api.claim(project, { version: 'classified' }), 'failed');
    claim = await cluster.api.claim(project, { version: 'classified' });
    await cluster.api.send('PUT', '/v1/freezes/planned', { ...TABLE.setFreeze[2], reason: 'classified' });
    // Something that both scoped tokens may see, so that a feed has an end to read up to.
    await cluster.api.claim(newProject('public'), {
      environment: 'staging',
      version: `after ${claim.deployment.id}`,
    });
  });

  afterEach(() => cluster.api.send('POST', '/v1/recovery/end-pause', { reason: 'the next row must deploy' }));

  async function call(name, { url, token }) {
    const { project, id, requestId } = claim.deployment;
    const values = { project, id, requestId, environment: 'production', slug: project, name: 'planned' };
    const path = routes[name].path.replace(/:(\w+)/g, (_, param) => values[param]);
    const [, , body] = TABLE[name];
    const query =
      {
        events: '?after=0',
        listSamples: '?measure=failed',
        exportIncident: '?environment=production',
        explain: `?requestId=${requestId}`,
      }[name] ?? '';
    const response = await fetch(url + path + query, {
      method: routes[name].method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: body && JSON.stringify(body),
    });
    let text = '';
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      text += chunk;
      if (name === 'events' && text.includes(`after ${id}`)) break;
    }
    return { status: response.status, text };
  }

  test('has a row for every route that the server serves', async () => {
    const { paths } = (await cluster.api.get('/openapi.json')).body;
    const served = Object.entries(paths).flatMap(([path, methods]) =>
      path.startsWith('/v1') ? Object.values(methods).map((method) => method.operationId) : [],
    );
    expect(Object.keys(TABLE).sort()).toEqual(served.sort());
  });

  test.each(Object.keys(TABLE))('%s', async (name) => {
    const [least, outOfScope] = TABLE[name];
    for (const token of [null, 'unknown']) expect((await call(name, cluster.api.as(token))).status).toBe(401);

    for (const scoped of [tokens.otherProjects, tokens.otherEnvironments]) {
      const { status, text } = await call(name, scoped);
      expect(status).toBe({ refused: 403, hidden: 404 }[outOfScope] ?? 200);
      expect(text).not.toContain('classified');
    }
    expect(await cluster.api.deployment(claim)).toEqual(claim.deployment);

    for (const role of ROLES) {
      const { status, text } = await call(name, tokens[role]);
      const isAllowed = ROLES.indexOf(role) >= ROLES.indexOf(least);
      expect([role, status === 403]).toEqual([role, !isAllowed]);
      expect(status).toBeLessThan(500);
      if (outOfScope === 'filtered' || outOfScope === 'hidden') expect(text).toContain('classified');
    }
  });

  test("an export of a whole project leaves out the environments beyond the token's scope", async () => {
    const path = `/v1/projects/${claim.deployment.project}/export`;
    expect((await tokens.viewer.get(path)).body).toContain('classified');
    expect(await tokens.otherEnvironments.get(path)).toMatchObject({
      status: 200,
      body: expect.not.stringContaining('classified'),
    });
  });

  test('a scoped token works inside its scope, and the audit names it beside the actor it claims', async () => {
    const project = newProject('team/a');
    const ci = await cluster.api.withToken('deployer', {
      name: 'team-ci',
      projects: ['team/*'],
      environments: ['production'],
    });
    await ci.deploy(project, { actor: 'release-bot' });
    expect((await ci.audit(project)).map(({ principal, actor }) => [principal, actor])).toEqual(
      Array(3).fill(['team-ci', 'release-bot']),
    );
    expect((await ci.publish(project, { override: 'because' })).status).toBe(403);
  });

  test('only an admin with no scope sees tokens in the audit, and no one sees their secrets', async () => {
    expect((await tokens.viewer.get('/v1/audit?type=TokenCreated')).body.items).toEqual([]);
    const shown = [
      (await tokens.admin.get('/v1/audit?type=TokenCreated')).body,
      (await tokens.admin.get('/v1/tokens')).body,
    ];
    expect(shown.map(({ items }) => items.length > 4)).toEqual([true, true]);
    expect(JSON.stringify(shown)).not.toMatch(/slk_|hash/i);
  });

  test('a wait tells nothing to a token that was revoked meanwhile', async () => {
    const claim = await cluster.api.claim(newProject());
    const viewer = await cluster.api.withToken('viewer', { name: 'waiting' });
    const watch = jest.spyOn(cluster.replicas[0]!.app.get(DeploymentChanges), 'watch');
    const waiting = viewer.get(
      `${deploymentPath(claim.deployment)}?wait=60&after=${claim.deployment.revision}`,
    );
    await until(() => watch.mock.calls.length > 0);
    watch.mockRestore();
    await cluster.api.send('DELETE', '/v1/tokens/waiting');
    await cluster.api.complete(claim);
    expect((await waiting).status).toBe(401);
  });

  test('a token ends when it expires, and its name is not given twice', async () => {
    const request = { name: 'temporary', role: 'viewer', expiresAt: cluster.clock.iso(60) };
    const temporary = await cluster.api.withToken('viewer', request);
    expect((await cluster.api.send('POST', '/v1/tokens', request)).body.code).toBe('name_taken');
    expect((await cluster.api.send('POST', '/v1/tokens', { ...request, name: 'Admin' })).body.field).toBe(
      'name',
    );
    expect((await temporary.get('/v1/whoami')).body.name).toBe('temporary');
    cluster.clock.advance(60);
    expect((await temporary.get('/v1/whoami')).status).toBe(401);
    expect((await cluster.api.send('POST', '/v1/tokens', { ...request, name: 'late' })).body.field).toBe(
      'expiresAt',
    );
  });
});

describeWithPostgres('across replicas', () => {
  const cluster = useReplicas({ count: 2, variables: { SHIPLOCK_PUBLISH_RATE: '2' } });

  test('a new token works everywhere at once, and a revoked one stops here at once and there soon', async () => {
    await cluster.via(1).get('/v1/whoami');
    const here = await cluster.api.withToken('viewer', { name: 'brief' });
    const there = cluster.via(1).as(here.token);
    expect((await there.get('/v1/whoami')).status).toBe(200);
    await cluster.api.send('DELETE', '/v1/tokens/brief');
    expect((await here.get('/v1/whoami')).status).toBe(401);
    await until(async () => (await there.get('/v1/whoami')).status === 401);
  });

  test('the rate limit refuses a flood of publishes without recording it, and spares heartbeats and other projects', async () => {
    const project = newProject();
    const claim = await cluster.api.claim(project);
    const flood = await Promise.all(Array.from({ length: 60 }, () => cluster.api.publish(project)));
    const limited = flood.filter(({ body }) => body.code === 'rate_limited');
    expect(limited[0].headers.get('retry-after')).toBe('1');
    expect(await cluster.api.audit(project, { type: 'PublishRejected' })).toHaveLength(60 - limited.length);
    const spared = await Promise.all([
      cluster.api.publish(newProject()),
      ...Array.from({ length: 20 }, () => cluster.api.heartbeat(claim)),
    ]);
    expect(spared.filter(({ status }) => status >= 300)).toEqual([]);
  });
});
