import { jest } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { LIMITS } from '../../src/contract/index.js';
import { Database } from '../../src/database/database.js';
import { CONTROL_STREAM, FORMAT_VERSION } from '../../src/domain/index.js';
import { bodyOf, environmentPath, projectPath } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

const server = useReplicas();
const freeze = (api, name: string, body = {}) =>
  api.send('PUT', `/v1/freezes/${name}`, { reason: 'x', ...body });

test('a deployer that sets freezes without end is slowed down, can still lift, and holds up no one', async () => {
  const noisy = await server.api.withToken('deployer');
  const where = { project: 'noisy' };
  for (let n = 0; n < LIMITS.freezesAtOnce; n++) bodyOf(await freeze(noisy, 'again', where));

  const refused = await freeze(noisy, 'again', where);
  expect(refused.body).toMatchObject({ status: 429, code: 'rate_limited' });
  expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(1);
  expect((await noisy.send('DELETE', '/v1/freezes/again')).status).toBe(200);
  expect((await freeze(await server.api.withToken('deployer'), 'mine', where)).status).toBe(200);
  for (let n = 0; n <= LIMITS.freezesAtOnce; n++) bodyOf(await freeze(server.api, 'admins', where));
});

describe('after thousands of changes of freezes', () => {
  const CHANGES = 3000;
  let refusal;
  let mostRows = 0;

  /** Sets a freeze for `project` again and again, past the server's rate. */
  async function flood(name: string, project: string) {
    const store = server.storeOf();
    const data = { name, project, environment: '*', reason: 'x', from: null, until: null, weekly: null };
    const event = { v: FORMAT_VERSION, type: 'FreezeSet', at: server.clock.iso(), principal: 'admin', data };
    const last = (await store.read(CONTROL_STREAM, 0, 10_000)).at(-1)!;
    const events = Array.from({ length: CHANGES / 2 }, (_, n) => ({
      id: randomUUID(),
      type: event.type,
      json: JSON.stringify({ ...event, requestId: `req_${name}${n}`, project: null, environment: null }),
    }));
    const expected = { revision: last.revision, eventId: last.id };
    await store.append({ stream: CONTROL_STREAM, expected, events, timeoutMs: 10_000 });
  }

  beforeAll(async () => {
    const { api, clock } = server;
    await api.deploy('shop');
    clock.advance(60);
    await freeze(api, 'ours', { project: 'shop' });
    refusal = await api.publish('shop');
    await flood('theirs', 'blog');
    await flood('ours', 'shop');
    clock.advance(60);
    bodyOf(await api.send('DELETE', '/v1/freezes/ours'));
    await api.environment('shop');

    const { searches } = server.replicas[0].app.get(Database);
    const query = searches.query.bind(searches);
    jest.spyOn(searches, 'query').mockImplementation(async (...args) => {
      const rows = await query(...args);
      mostRows = Math.max(mostRows, rows.length);
      return rows;
    });
  });

  afterEach(() => expect(mostRows).toBeLessThanOrEqual(LIMITS.pageSize + 1));

  test("a project's audit log has its own, in order from page to page", async () => {
    const first = bodyOf(await server.api.get('/v1/audit?project=shop&limit=1000'));
    const second = bodyOf(await server.api.get(`/v1/audit?project=shop&limit=1000&cursor=${first.next}`));
    const items = [...first.items, ...second.items];
    expect(items.map(({ id }) => id)).toEqual([...new Set(items.map(({ id }) => id))].sort((a, b) => b - a));
    expect(items.flatMap(({ data }) => data.name ?? [])).toEqual(Array(CHANGES / 2 + 2).fill('ours'));
    expect(second.next).toBeNull();
  });

  test('an export has them as events, or as the freezes at its start', async () => {
    const exported = async (query: string) =>
      bodyOf(await server.api.get(`${projectPath('shop')}/export${query}`))
        .trim()
        .split('\n')
        .map(JSON.parse);
    const whole = await exported('');
    expect(whole.filter(({ type }) => type === 'FreezeSet')).toHaveLength(CHANGES / 2 + 1);
    const [header, ...events] = await exported(`?since=${server.clock.iso(-30)}`);
    expect(header.freezes).toMatchObject([{ name: 'ours' }]);
    expect(events).toMatchObject([{ type: 'FreezeLifted' }, { events: 1 }]);
  });

  test('a read of the past and an explanation find when the freeze held', async () => {
    const at = async (seconds: number) =>
      bodyOf(await server.api.get(`${environmentPath('shop')}?at=${server.clock.iso(seconds)}`));
    expect(JSON.stringify(await at(-30))).toContain('ours');
    expect(JSON.stringify(await at(0))).not.toContain('ours');
    const { items } = bodyOf(await server.api.get(`/v1/explanations?requestId=${refusal.body.requestId}`));
    expect(items[0].freeze).toMatchObject({ name: 'ours', liftedBy: 'admin', endedAt: server.clock.iso() });
  });
});
