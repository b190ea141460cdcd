import {
  createEvent,
  EMPTY_CONTROL,
  evolveControl,
  isInForce,
  isoTime,
  spanOf,
  unfinishedFreezes,
} from '../../src/domain/index.js';

const weekly = (from, until, timeZone) => ({
  name: 'f',
  reason: 'r',
  project: '*',
  environment: '*',
  from: null,
  until: null,
  by: 'admin',
  setAt: '',
  weekly: { from, until, timeZone },
});

function spanAt(freeze, time) {
  const { from, until } = spanOf(freeze, Date.parse(time));
  return [isoTime(from), isoTime(until)].map((instant) => instant.slice(5, 16));
}

describe('a weekly freeze', () => {
  const weekend = weekly('fri 16:00', 'mon 08:00', 'Europe/Berlin');

  test('keeps to the wall clock through both daylight-saving changes', () => {
    expect(spanAt(weekend, '2027-03-27T12:00Z')).toEqual(['03-26T15:00', '03-29T06:00']);
    expect(spanAt(weekend, '2027-10-30T12:00Z')).toEqual(['10-29T14:00', '11-01T07:00']);
  });

  test('includes its start and not its end, whichever way time is asked for', () => {
    const times = [
      '2027-01-11T07:00Z',
      '2027-01-11T06:59:59.999Z',
      '2027-01-08T15:00Z',
      '2027-01-08T14:59:59.999Z',
    ];
    expect(times.map((time) => isInForce(weekend, Date.parse(time)))).toEqual([false, true, true, false]);
  });

  test('holds all week where its zone is unknown, as it can be to an older Node than the one that took it', () => {
    expect(isInForce(weekly('fri 16:00', 'mon 08:00', 'Mars/Olympus'), Date.parse('2027-01-06T12:00Z'))).toBe(
      true,
    );
  });

  test('covers both passes of a repeated hour', () => {
    expect(spanAt(weekly('sun 01:15', 'sun 01:45', 'America/New_York'), '2027-11-06T00:00Z')).toEqual([
      '11-07T05:15',
      '11-07T06:45',
    ]);
  });

  test('keeps its length when it starts in a skipped hour', () => {
    expect(spanAt(weekly('sun 02:15', 'sun 02:45', 'America/New_York'), '2027-03-13T00:00Z')).toEqual([
      '03-14T07:15',
      '03-14T07:45',
    ]);
  });

  test("goes by its own zone's weekday", () => {
    expect(spanAt(weekly('mon 00:00', 'mon 06:00', 'Pacific/Auckland'), '2027-01-10T12:00Z')).toEqual([
      '01-10T11:00',
      '01-10T17:00',
    ]);
  });

  test('can last almost all week', () => {
    expect(spanAt(weekly('wed 12:00', 'wed 10:00', 'UTC'), '2027-01-11T00:00Z')).toEqual([
      '01-06T12:00',
      '01-13T10:00',
    ]);
  });
});

describe('a freeze that seems over', () => {
  const set = (state, name, at, until) => {
    const data = {
      name,
      reason: 'r',
      project: '*',
      environment: '*',
      from: null,
      until: isoTime(until),
      weekly: null,
    };
    return evolveControl(
      state,
      createEvent({ now: at, requestId: 'req', principal: 'admin' }, 'FreezeSet', data),
    );
  };
  const HOUR = 3_600_000;

  test('holds again when a clock that was ahead is set back', () => {
    const state = set(set(EMPTY_CONTROL, 'release', 0, 5 * HOUR), 'other', 24 * HOUR, 25 * HOUR);
    expect(unfinishedFreezes(state, HOUR).map(({ name }) => name)).toEqual(['release', 'other']);
  });

  test('is forgotten once 200 have ended after it', () => {
    let state = EMPTY_CONTROL;
    for (let n = 0; n < 300; n++) state = set(state, `f${n}`, n * HOUR, (n + 0.5) * HOUR);
    expect([state.freezes.length, state.freezes[0].name]).toEqual([201, 'f99']);
  });
});
