import { readIncidentFile } from '../../src/replay/export/incident-file.js';
import { bodyOf, environmentPath, projectPath } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

const DAY = 86_400;

/** v1 is deployed before a step, v2 and v3 after it, and v4 after the step back, if any. They are a minute apart. */
describe.each([
  ['a day forward and back', [DAY], [-DAY]],
  ['a day back and forward', [-DAY], [DAY]],
  ['forward twice, and back at once', [DAY, 3600], [-DAY - 3600]],
  ['a day back, for good', [], [-DAY]],
])('after the clock has gone %s', (_, steps, laterSteps) => {
  const cluster = useReplicas();
  const { clock } = cluster;
  const get = async (path: string, query: Record<string, string> = {}) =>
    bodyOf(await cluster.api.get(`${path}?${new URLSearchParams(query)}`));
  const exported = async (query?: Record<string, string>) =>
    readIncidentFile(await get(`${projectPath('shop')}/export`, query));
  const versionsIn = ({ events }: { events: readonly any[] }) =>
    events.flatMap(({ type, data }) => (type === 'PublishRequested' ? data.version : []));
  /** When a version was really deployed, by the clock as it stands. */
  const truly = (version: number, seconds = 0) => clock.iso((version - 5) * 60 + seconds);
  const stamps: string[] = [];

  beforeAll(async () => {
    const { api } = cluster;
    for (const version of [1, 2, 3, 4]) {
      for (const seconds of { 2: steps, 4: laterSteps }[version] ?? []) clock.step(seconds);
      stamps[version] = clock.iso();
      await api.deploy('shop', { version: `v${version}` });
      if (version === 3)
        bodyOf(await api.send('PUT', '/v1/freezes/late', { reason: 'x', environment: 'qa' }));
      clock.advance(60);
    }
  });

  test('an export holds every event, with the freeze in its place', async () => {
    const { events } = await exported();
    expect(events).toHaveLength(13);
    expect(events.findIndex(({ type }) => type === 'FreezeSet')).toBe(6);
  });

  test('a read of the past names the version that was live', async () => {
    for (const version of [1, 2, 3, 4]) {
      const { live } = await get(environmentPath('shop'), { at: truly(version, 30) });
      expect(live.version).toBe(`v${version}`);
    }
    const frozenAt = async (version: number) =>
      (await get(environmentPath('shop', 'qa'), { at: truly(version, 30) })).freezes.length;
    expect([await frozenAt(2), await frozenAt(3)]).toEqual([0, 1]);
  });

  test('lists, explain and exports find a deploy by its true time, and by the time that it carries', async () => {
    for (const at of [truly(3), stamps[3]!]) {
      const near = (seconds: number) => new Date(Date.parse(at) + seconds * 1000).toISOString();
      const period = { since: near(-20), until: near(20) };
      const { items } = await get('/v1/deployments', period);
      expect(items.map((item: any) => item.version)).toEqual(['v3']);
      expect(await cluster.api.audit('shop', { ...period, environment: 'production' })).toHaveLength(3);
      const explained = await get('/v1/explanations', { project: 'shop', at, withinSeconds: '20' });
      expect(explained.items.map((item: any) => item.version)).toEqual(['v3']);
      expect(versionsIn(await exported(period))).toContain('v3');
    }
    expect(versionsIn(await exported({ since: truly(2, -20), until: truly(3, 20) }))).toEqual(['v2', 'v3']);
  });
});

describe('after two steps forward, with a deploy between them, and one step back', () => {
  const cluster = useReplicas();

  test('reads of the past and exports allow for both', async () => {
    const { api, clock } = cluster;
    await api.deploy('shop', { version: 'v0' });
    clock.advance(60);
    for (const [version, seconds] of Object.entries({ v1: 600, v2: DAY, v3: -DAY - 600 })) {
      clock.step(seconds);
      await api.deploy('shop', { version });
      clock.advance(60);
    }
    const { live } = bodyOf(await api.get(`${environmentPath('shop')}?at=${clock.iso(-90)}`));
    expect(live.version).toBe('v2');
    const period = new URLSearchParams({ since: clock.iso(-130), until: clock.iso(-110) });
    const { events } = await readIncidentFile(
      bodyOf(await api.get(`${projectPath('shop')}/export?${period}`)),
    );
    expect(events).toMatchObject([{ data: { version: 'v2' } }, {}, {}]);
  });
});

describe('in a log whose events do not say that the clock was stepped', () => {
  const cluster = useReplicas();

  test('the events from a day ahead are found all the same', async () => {
    const { api, clock } = cluster;
    for (const [version, seconds] of Object.entries({ v1: DAY, v2: 60 - DAY, v3: 60 })) {
      await api.deploy('shop', { version });
      clock.advance(seconds);
    }
    const liveAt = async (at: string) => bodyOf(await api.get(`${environmentPath('shop')}?at=${at}`)).live;
    expect((await liveAt(clock.iso())).version).toBe('v3');
    expect((await api.get(`${projectPath('shop')}/export?until=${clock.iso()}`)).body).toContain(
      '"events":9}',
    );
    expect(await api.audit('shop', { until: clock.iso() })).toHaveLength(9);
  });
});
