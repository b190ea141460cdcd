import { weeksOf } from '../../src/server/stats/period.js';
import { HOUR, MINUTE, useStats } from './fixture.js';

const t = useStats();
const counts = ({ groups }: any) =>
  Object.fromEntries(groups.map(({ name, succeeded }: any) => [name, succeeded]));
const endAt = (time: string) => {
  t.goTo(time);
  return t.run(time);
};

// The clock only goes forward, so these are in the order of their dates.
test('a deploy belongs to the week in which it ended, in the zone that is asked for', async () => {
  await endAt('2027-03-07T22:59:59.999Z');
  await endAt('2027-03-07T23:00:00.000Z');
  await endAt('2027-03-08T00:00:00.000Z');
  await endAt('2027-03-08T07:59:59.999Z');
  t.goTo('2027-03-10T00:00:00Z');
  const inZone = async (timeZone: string) =>
    counts(await t.stats({ since: '2027-03-03T00:00:00Z', timeZone }));
  expect(await inZone('UTC')).toEqual({ '2027-03-01': 2, '2027-03-08': 2 });
  expect(await inZone('Europe/Berlin')).toEqual({ '2027-03-01': 1, '2027-03-08': 3 });
  expect(await inZone('America/Los_Angeles')).toEqual({ '2027-03-01': 4, '2027-03-08': 0 });
  expect(await inZone('Asia/Kathmandu')).toEqual({ '2027-03-01': 0, '2027-03-08': 4 });
  expect((await t.total({ since: '2027-03-07T23:00:00Z', until: '2027-03-08T00:00:00Z' })).succeeded).toBe(1);
});

test.each([
  ['forward', 167, '2027-03-21T23:00:00.000Z', '2027-03-28T22:00:00.000Z'],
  ['back', 169, '2027-10-24T22:00:00.000Z', '2027-10-31T23:00:00.000Z'],
])('the week in which the clocks go %s has %d hours, and seven days', async (_, hours, since, until) => {
  const inside = [await endAt(since), await endAt(new Date(Date.parse(until) - 30 * MINUTE).toISOString())];
  await endAt(until);
  const [week, next] = (await t.stats({ since, timeZone: 'Europe/Berlin' })).groups;
  expect(Date.parse(week.until) - Date.parse(week.since)).toBe(hours * HOUR);
  expect([week, next]).toMatchObject([
    { since, until, succeeded: 2, deploysPerDay: 2 / 7 },
    { since: until, succeeded: 1 },
  ]);
  const { items } = await t.samples('succeeded', { since: week.since, until: week.until });
  expect(items.map(({ deployment }: any) => deployment.id).reverse()).toEqual(inside);
});

test('a month runs from midnight to midnight in the zone that is asked for', async () => {
  for (const time of ['2027-11-30T22:59:59.999Z', '2027-11-30T23:00:00.000Z', '2027-12-31T23:00:00.000Z'])
    await endAt(time);
  const inBerlin = (month: string) => t.total({ month, timeZone: 'Europe/Berlin' });
  const december = { since: '2027-11-30T23:00:00.000Z', until: '2027-12-31T23:00:00.000Z', succeeded: 1 };
  expect(await inBerlin('2027-12')).toMatchObject({ ...december, deploysPerDay: 1 / 31 });
  expect(await inBerlin('last')).toMatchObject(december);
  expect(await t.total({ month: 'last' })).toMatchObject({ since: '2027-11-01T00:00:00.000Z', succeeded: 2 });
  expect((await inBerlin('2028-01')).succeeded).toBe(1);
  for (const query of [{ month: '2028-01' }, { month: '2027-13' }, { month: 'last', since: december.since }])
    expect((await t.get('/v1/stats', query)).body.detail).toContain('month');
});

test('a Monday with no midnight begins at 01:00, and the next at 00:00 again', () => {
  const period = { since: '2021-03-20T00:00:00.000Z', until: '2021-03-30T00:00:00.000Z' };
  expect(weeksOf(period, 'Asia/Tehran').map(({ name, since }) => [name, since])).toEqual([
    ['2021-03-15', period.since],
    ['2021-03-22', '2021-03-21T20:30:00.000Z'],
    ['2021-03-29', '2021-03-28T19:30:00.000Z'],
  ]);
});

test('a period ends now at the latest', async () => {
  const { until } = await t.total({ until: '2099-01-01T00:00:00Z' });
  expect(until).toBe(t.cluster.clock.iso(0.001));
});

test.each([
  [{ timeZone: 'BST' }, /abbreviation/],
  [{ timeZone: 'Mars/Olympus' }, /not a known time zone/],
  [{ since: '2099-01-01T00:00:00Z' }, /"since" must be in the past/],
  [{ since: '2020-01-01T00:00:00Z' }, /at most 731 days/],
])('%j is refused', async (query, detail) => {
  expect(await t.get('/v1/stats', query)).toMatchObject({
    status: 400,
    body: { detail: expect.stringMatching(detail) },
  });
});

test('a step of the clock lengthens no deploy, and moves none out of its period', async () => {
  const { clock } = t.cluster;
  const claim = await t.claim();
  clock.step(60 * 86_400);
  t.pass(MINUTE);
  await t.end(claim);
  clock.step(-60 * 86_400);
  await t.run('after', 3 * MINUTE);
  expect((await t.total()).duration).toMatchObject({ count: 2, totalMs: 4 * MINUTE });
  expect((await t.samples('succeeded')).items).toHaveLength(2);
});
