import { auditView } from '../../projections/audit/view.js';
import { rebuildViews } from '../../projections/rebuild.js';
import { ALL_VIEWS } from '../../projections/schema.js';
import { ClaimAnswer, Problem } from '../../src/contract/index.js';
import { Database } from '../../src/database/database.js';
import { deploymentPath, environmentPath, newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { useReplicas } from '../support/replica.js';

describe('one replica', () => {
  const cluster = useReplicas();

  describe('bad input', () => {
    const nested = JSON.parse('{"a":'.repeat(20) + '1' + '}'.repeat(20));
    test.each([
      ['{"version": ', 400, /not valid JSON/],
      ['[]', 400, /^body: .*object/],
      ['null', 400, /^body: .*object/],
      [{ verison: 'v1' }, 400, /^verison: is not a known field/],
      [{ version: 7 }, 400, /^version: .*string/],
      [{ version: 'v'.repeat(257) }, 400, /^version: must be at most 256/],
      [{ slug: 'my shop' }, 400, /^slug: may hold only/],
      [{ leaseSeconds: 0 }, 400, /^leaseSeconds: must be a whole number from 1 to 3600/],
      [{ onConflict: 'wait' }, 400, /^onConflict: .*"queue"/],
      [{ debounceSeconds: 5 }, 400, /^debounceSeconds: needs onConflict/],
      [{ startTimeoutSeconds: 5 }, 400, /^startTimeoutSeconds: needs runBy/],
      [{ metadata: nested }, 400, /^metadata: must be nested at most/],
      [{ metadata: { log: 'x'.repeat(20_000) } }, 400, /^metadata: must be at most/],
      [{ metadata: { log: 'x'.repeat(66_000) } }, 413, /larger than 64 KiB/],
    ])('%#: is refused with its cause, and appends nothing', async (body, status, detail) => {
      const project = newProject();
      const answer = await cluster.api.send('POST', `${environmentPath(project)}/publish`, body);
      expect(answer.headers.get('content-type')).toMatch(/^application\/problem\+json/);
      expect(Problem.parse(answer.body)).toMatchObject({
        status,
        detail: expect.stringMatching(detail),
        requestId: answer.headers.get('x-request-id'),
      });
      expect(await cluster.api.audit(project)).toEqual([]);
    });

    test.each(['my shop', ' ', '-shop', 'café', 'a\0b', 'a,b', 'x'.repeat(129)])(
      'the project name %j is refused',
      async (name) => {
        expect((await cluster.api.publish(name)).body).toMatchObject({ status: 400, field: 'project' });
      },
    );

    test.each([
      ['/v1/audit?limit=0', 'limit'],
      ['/v1/audit?type=Nope', 'type.0'],
      ['/v1/audit?cursor=abc', 'cursor'],
      ['/v1/environments?cursor=a', 'cursor'],
      ['/v1/deployments?since=yesterday', 'since'],
      ['/v1/deployments?projct=shop', 'projct'],
      ['/v1/whoami?token=x', 'token'],
    ])('%s is refused', async (path, field) => {
      expect((await cluster.api.get(path)).body).toMatchObject({ status: 400, field });
    });

    test('an empty idempotency key, an unknown route and a broken path are problems too', async () => {
      expect(
        (await cluster.api.send('POST', `${environmentPath('shop')}/publish`, {}, { 'idempotency-key': '' }))
          .body.field,
      ).toBe('Idempotency-Key');
      expect((await cluster.api.get('/v1/nothing')).body.code).toBe('not_found');
      expect((await cluster.api.get('/v1/projects/%zz/environments/x')).body.code).toBe('invalid_request');
    });
  });

  test.each([
    ['no body', undefined, {}],
    [
      "curl's default content type",
      '{"version":"v1"}',
      { 'content-type': 'application/x-www-form-urlencoded' },
    ],
    ['a byte-order mark', '\uFEFF{"version":"v1"}\r\n', {}],
  ])('a publish with %s is taken', async (_, body, headers) => {
    const answer = await cluster.api.send('POST', `${environmentPath(newProject())}/publish`, body, headers);
    expect(ClaimAnswer.parse(answer.body).deployment.version).toBe(body ? 'v1' : null);
  });

  test('no accepted text fails an append or stops a view', async () => {
    const { api } = cluster;
    const project = newProject();
    const nasty = 'nul\0 half\ud83d \u001b[31mred\n"quote" \\ {a,b} NULL 🚢';
    const cleaned = nasty.replace('\0', '\uFFFD').replace('\ud83d ', '\uFFFD ');
    const claim = await api.claim(project, { version: nasty, actor: nasty, metadata: { [nasty]: [nasty] } });
    await api.heartbeat(claim, nasty);
    await api.complete(claim, 'failed', { error: nasty, url: nasty });
    expect(await api.deployment(claim)).toMatchObject({
      version: cleaned,
      progress: cleaned,
      error: cleaned,
      metadata: { [nasty]: [nasty] },
    });
    expect(await api.audit(project, { actor: nasty.toWellFormed() })).toHaveLength(3);
  });

  test('an over-long error keeps its start and its end', async () => {
    const claim = await cluster.api.claim(newProject());
    const { error } = (
      await cluster.api.complete(claim, 'failed', { error: `start ${'🚢'.repeat(10_000)} the cause` })
    ).body.deployment;
    expect(error).toMatch(/^start .*\[…\].* the cause$/);
    expect(error.length).toBeLessThanOrEqual(4000);
    expect(error.isWellFormed()).toBe(true);
  });

  describe('lists', () => {
    const ids = async (path) =>
      (await cluster.api.get(path)).body.items.map((item) => item.version ?? item.type ?? item.environment);
    let start;

    beforeAll(async () => {
      const { api, clock } = cluster;
      start = clock.iso();
      for (const n of [1, 2, 3, 4, 5]) {
        const claim = await api.claim('list_a', {
          version: `v${n}`,
          actor: n % 2 ? 'ci' : 'release-bot',
          environment: n === 5 ? 'staging' : 'production',
        });
        await api.heartbeat(claim);
        if (n < 5) await api.complete(claim, n === 2 ? 'failed' : 'succeeded');
        clock.advance(10);
      }
      await api.deploy('listxa', { version: 'other' });
    });

    test('filter by place, status, actor and time', async () => {
      const list = '/v1/deployments?project=list_*';
      const at = (seconds) => new Date(Date.parse(start) + seconds * 1000).toISOString();
      expect(await ids(list)).toEqual(['v5', 'v4', 'v3', 'v2', 'v1']);
      expect(await ids(`${list}&environment=staging`)).toEqual(['v5']);
      expect(await ids(`${list}&status=failed,running`)).toEqual(['v5', 'v2']);
      expect(await ids(`${list}&actor=release-bot&order=asc`)).toEqual(['v2', 'v4']);
      expect(await ids(`${list}&since=${at(10)}&until=${at(30)}`)).toEqual(['v3', 'v2']);
      expect(await ids(`/v1/audit?project=list_a&since=${at(40)}`)).toEqual([
        'DeploymentClaimed',
        'PublishRequested',
      ]);
      expect(await ids('/v1/audit?project=list_a&type=DeploymentHeartbeat')).toHaveLength(5);
      expect(await ids('/v1/environments?project=list_a&busy=true')).toEqual(['staging']);
    });

    test.each(['deployments', 'audit', 'environments'])('of %s page with no gap or repeat', async (list) => {
      const path = `/v1/${list}?project=list*`;
      const paged = [];
      for (let cursor = ''; cursor !== null;) {
        const { items, next } = (
          await cluster.api.get(`${path}&limit=2${cursor && `&cursor=${encodeURIComponent(cursor)}`}`)
        ).body;
        paged.push(...items);
        cursor = next;
      }
      expect(paged.length).toBeGreaterThan(2);
      expect(paged).toEqual((await cluster.api.get(path)).body.items);
    });

    test('find a period even where the clock has gone back', async () => {
      const { api, clock } = cluster;
      clock.advance(7200);
      const [since, until] = [clock.iso(-1), clock.iso(1)];
      for (const [version, step] of [
        ['in 1', -3600],
        ['before', 7200],
        ['after', -3600],
        ['in 2', 3600],
      ] as const) {
        await api.deploy('stepped', { version });
        await api.environment('stepped');
        clock.advance(step);
      }
      const period = `project=stepped&since=${since}&until=${until}`;
      expect(await ids(`/v1/deployments?${period}`)).toEqual(['in 2', 'in 1']);
      expect(await ids(`/v1/audit?${period}`)).toHaveLength(6);
    });
  });

  test('a wait ends at once for a newer revision, and otherwise gives the deployment as it is', async () => {
    const claim = await cluster.api.claim(newProject());
    const path = deploymentPath(claim.deployment);
    expect((await cluster.api.get(`${path}?wait=60&after=0`)).body.deployment).toEqual(claim.deployment);
    expect((await cluster.api.get(`${path}?wait=1`)).body.deployment).toEqual(claim.deployment);
  });

  test('health and the API description need no token, and every reference in it resolves', async () => {
    const anonymous = cluster.api.as(null);
    for (const path of ['/healthz', '/readyz', '/docs', '/docs/swagger-ui-bundle.js'])
      expect([path, (await anonymous.get(path)).status]).toEqual([path, 200]);
    const document = (await anonymous.get('/openapi.json')).body;
    const referred = [...JSON.stringify(document).matchAll(/"\$ref":"([^"]+)"/g)].map(([, target]) =>
      target.replace('#/components/schemas/', ''),
    );
    expect(Object.keys(document.components.schemas)).toEqual(
      expect.arrayContaining(['Problem', ...referred]),
    );
    const publish = document.paths['/v1/projects/{project}/environments/{environment}/publish'].post;
    expect(Object.keys(publish.requestBody.content['application/json'].schema.properties)).toContain(
      'onConflict',
    );
  });

  test('rebuilding the views gives the same rows', async () => {
    const database = cluster.replicas[0].app.get(Database);
    const rows = () =>
      Promise.all(
        ALL_VIEWS.map(({ table, key }) =>
          database.query(`select * from shiplock_views.${table} order by ${key.join()}`),
        ),
      );
    await cluster.api.get('/readyz');
    const before = await rows();
    await database.query('delete from shiplock_views.deployments');
    expect(await rebuildViews({ database, store: cluster.storeOf() })).toBe(
      before[ALL_VIEWS.indexOf(auditView)].length,
    );
    expect(await rows()).toEqual(before);
  });
});

describeWithPostgres('two replicas', () => {
  const cluster = useReplicas({ count: 2 });

  test('a read sees every acknowledged write, even while the views are rebuilt', async () => {
    const project = newProject();
    const storage = { database: cluster.replicas[0].app.get(Database), store: cluster.storeOf() };
    let isRebuilding = true;
    const rebuilds = rebuildViews(storage)
      .then(() => rebuildViews(storage))
      .finally(() => (isRebuilding = false));
    let deploys = 0;
    for (; isRebuilding || deploys < 20; deploys++) {
      await cluster.via(deploys).deploy(project, { version: `v${deploys}` });
      expect((await cluster.via(deploys + 1).environment(project)).live.version).toBe(`v${deploys}`);
    }
    await rebuilds;
    const audit = await cluster.api.audit(project);
    expect(audit.map(({ id }) => id - audit[0].id)).toEqual([...Array(deploys * 3).keys()]);
  });

  test('a wait on one is ended by a change on the other', async () => {
    const claim = await cluster.api.claim(newProject());
    const waiting = cluster
      .via(1)
      .get(`${deploymentPath(claim.deployment)}?wait=20&after=${claim.deployment.revision}`);
    await cluster.api.heartbeat(claim, 'halfway');
    expect((await waiting).body.deployment.progress).toBe('halfway');
  });
});
