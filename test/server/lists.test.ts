import { useReplicas } from '../support/replica.js';

const cluster = useReplicas();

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
      // It carries a time an hour too late, and the step back shows that it happened in the period.
      ['misdated', -3600],
      ['in 2', 3600],
      ['after', 0],
    ] as const) {
      await api.deploy('stepped', { version });
      await api.environment('stepped');
      clock.advance(step);
    }
    const period = `project=stepped&since=${since}&until=${until}`;
    expect(await ids(`/v1/deployments?${period}`)).toEqual(['in 2', 'misdated', 'in 1']);
    expect(await ids(`/v1/audit?${period}`)).toHaveLength(9);
  });
});
