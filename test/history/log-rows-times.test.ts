import { readIncident, type ReadOptions } from '../../src/replay/index.js';

const timeOf = (text: string, options?: ReadOptions) =>
  new Date(readIncident(`at;project\n${text};shop`, options).requests[0]!.at).toISOString();

test.each([
  ['2026-03-04T11:15:00.084+01:00', '2026-03-04T10:15:00.084Z'],
  ['2026-03-04 15:45:00,0849+0530', '2026-03-04T10:15:00.084Z'],
  ['2026-03-04 06:45:00 -03:30', '2026-03-04T10:15:00.000Z'],
  ['2026-03-04 10:15:00 +0000 UTC', '2026-03-04T10:15:00.000Z'],
  ['20260304T101500Z', '2026-03-04T10:15:00.000Z'],
  ['Wed, 04 Mar 2026 10:15:00 GMT', '2026-03-04T10:15:00.000Z'],
  ['March 4, 2026 12:15 AM', '2026-03-04T00:15:00.000Z'],
  ['25.03.2026 10:15', '2026-03-25T10:15:00.000Z'],
  ['3/25/2026 1:15:00 PM', '2026-03-25T13:15:00.000Z'],
  ['3/24/26 10:15', '2026-03-24T10:15:00.000Z'],
  ['24.03.26 10:15', '2026-03-24T10:15:00.000Z'],
  ['4-Mar-26 10:15', '2026-03-04T10:15:00.000Z'],
  ['Wed Mar  4 10:15:00 2026', '2026-03-04T10:15:00.000Z'],
  ['2026-03-04 13:15:00.084 +0300 +03', '2026-03-04T10:15:00.084Z'],
  ['1772619300084123', '2026-03-04T10:15:00.084Z'],
  ['1772619300084999999', '2026-03-04T10:15:00.084Z'],
])('the time %s', (text, expected) => expect(timeOf(text)).toBe(expected));

test('times without a zone are UTC or in the zone given, and the output says which', () => {
  const text = 'at,project\n2026-07-01 12:00:00,shop\n2026-10-25 02:30:00,shop';
  expect(readIncident(text).assumptions).toContain('Times without a zone are read as UTC.');
  const { requests, assumptions } = readIncident(text, { timeZone: 'Europe/Berlin' });
  expect(requests.map(({ at }) => new Date(at).toISOString())).toEqual([
    '2026-07-01T10:00:00.000Z',
    '2026-10-25T00:30:00.000Z',
  ]);
  expect(assumptions.join()).toMatch(/came twice in Europe\/Berlin.*read as Europe\/Berlin/);
  expect(() => timeOf('2026-03-29 02:30', { timeZone: 'Europe/Berlin' })).toThrow(/does not exist/);
  expect(() => readIncident(text, { timeZone: 'Mars/Olympus' })).toThrow('"Mars/Olympus" is not a time zone');
});

test('an ambiguous date needs the order of its parts', () => {
  expect(() => timeOf('03/04/2026 10:15')).toThrow(/^Line 2: .*"03\/04\/2026" is ambiguous/);
  expect(timeOf('03/04/2026 10:15', { dateOrder: 'dmy' })).toBe('2026-04-03T10:15:00.000Z');
  expect(timeOf('03/04/2026 10:15', { dateOrder: 'mdy' })).toBe('2026-03-04T10:15:00.000Z');
});

test('one clear date settles the others, wherever it stands', () => {
  const { requests, assumptions } = readIncident('at,project\n3/4/26 10:15,shop\n3/24/26 10:15,shop');
  expect(requests[0]!.at).toBe(Date.parse('2026-03-04T10:15Z'));
  expect(assumptions).toContain('Dates are read with the month first, as in "3/24/26".');
  expect(() => timeOf('26-03-24 10:15')).toThrow(/"26-03-24" is not a clear date/);
});

test('dates in both orders are refused, since one of them is wrong', () => {
  expect(() => readIncident('at,project\n13/04/2026 10:00,shop\n04/14/2026 10:00,shop')).toThrow(
    /^Line 3: .*"04\/14\/2026" has the day and the month the other way round from "13\/04\/2026"/,
  );
});
