import { DateTime, Info, type Zone } from 'luxon';
import { quoted } from '../../wording/index.js';
import { InputError } from '../input-error.js';
import type { DateOrder, TimeOptions } from './reading.js';

const DATE_AND_TIME = /^(.+?)[T_, ]+(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?\s*([ap]m)?\s*(.*)$/i;
const COMPACT_ISO = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)/;
/** As `date` and Helm's table write it: `Wed Mar  4 10:15:00 UTC 2026`. */
const YEAR_AFTER_TIME = /^[a-z]{3} ([a-z]{3}) +(\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$/i;
/** With dashes, a short year may as well come first, so it must have four digits. */
const YEAR_LAST = /^(\d\d?)[/.-](\d\d?)(?:[/.-](\d{4})|[/.](\d\d))(?![\d/.-])/;
const OFFSET = /^(?:utc|gmt)?([+-]\d\d?):?(\d\d)?(?: [a-z]+| [+-]\d+)?$/i;
const DATE_FORMATS = ['yyyy-M-d', 'yyyy/M/d', 'yyyy.M.d', 'd-MMM-yyyy', 'd-MMM-yy', 'EEE d MMM yyyy'].concat(
  ['MMM', 'MMMM'].flatMap((month) => [`d ${month} yyyy`, `${month} d yyyy`]),
);
const EXAMPLE = 'Write it as 2026-03-04T10:15:00Z.';
const LONGEST_TIME = 80;
const YEAR_2200 = Date.UTC(2200, 0);

/** Reads times as logs and spreadsheets write them, and remembers what it had to assume. */
export class TimeReader {
  private readonly zone: Zone;
  private readonly assumed = new Set<string>();
  /** Calendar arithmetic is the slow part, and a log has far fewer days and hours than rows. */
  private readonly days = new Map<string, DateTime>();
  private readonly hours = new Map<string, number>();
  /** The first date whose own numbers showed the order of day and month. */
  private precedent: { readonly text: string; readonly order: DateOrder } | undefined;

  constructor(private readonly options: TimeOptions = {}) {
    this.zone = Info.normalizeZone(options.timeZone ?? 'utc');
    if (!this.zone.isValid)
      throw new InputError(`${quoted(this.zone.name)} is not a time zone. Use a name such as Europe/Berlin.`);
  }

  get assumptions(): string[] {
    return [...this.assumed].sort();
  }

  /** Give it every time before reading any: one date such as 3/24/26 settles 3/4/26 too, wherever it stands. */
  noteDateOrder(text: string): void {
    if (this.precedent) return;
    const [date = '', first, second] = YEAR_LAST.exec(text) ?? [];
    const order = orderShownBy(Number(first), Number(second));
    if (order) this.precedent = { text: date, order };
  }

  /** Milliseconds since the epoch. */
  read(text: string): number {
    if (/^\d+([.,]\d+)?$/.test(text)) return fromEpoch(text);
    const usual = text.replace(COMPACT_ISO, '$1-$2-$3T$4:$5:$6').replace(YEAR_AFTER_TIME, '$1 $2 $4 $3');
    const parts = text.length <= LONGEST_TIME && DATE_AND_TIME.exec(usual);
    if (!parts) {
      if (YEAR_LAST.test(text)) this.day(text);
      throw new InputError(`${quoted(text)} is not a date with a time of day. ${EXAMPLE}`);
    }
    const [, date = '', hour = '', minute, second = 0, fraction = '', meridiem = '', zone = ''] = parts;
    const key = `${date} ${hour}${meridiem} ${zone}`;
    let start = this.hours.get(key);
    if (start === undefined) {
      start = this.startOfHour(text, date, onTheDayClock(Number(hour), meridiem), zone);
      this.hours.set(key, start);
    }
    const ms = Number(fraction.padEnd(3, '0').slice(0, 3));
    return start + Number(minute) * 60_000 + Number(second) * 1000 + ms;
  }

  private startOfHour(text: string, date: string, hour: number, zoneName: string): number {
    const { year, month, day, isValid } = this.day(date);
    if (!isValid || !(hour < 24) || year < 1970 || year >= 2200)
      throw new InputError(`${quoted(text)} is not a real time from 1970 to 2199. ${EXAMPLE}`);
    const zone = this.zoneNamed(zoneName);
    const local = DateTime.fromObject({ year, month, day, hour }, { zone });
    if (local.hour !== hour)
      throw new InputError(`${quoted(text)} does not exist in ${zone.name}: the clocks skip that hour.`);
    const instants = local.getPossibleOffsets().map((instant) => instant.toMillis());
    if (instants.length > 1) {
      const repeated = local.toFormat('yyyy-MM-dd HH:mm');
      this.assumed.add(`The hour from ${repeated} came twice in ${zone.name}; the first is used.`);
    }
    return Math.min(...instants);
  }

  private zoneNamed(name: string): Zone {
    if (name === '') {
      this.assumed.add(`Times without a zone are read as ${this.zone.name}.`);
      return this.zone;
    }
    const [, hours, minutes = '00'] = OFFSET.exec(name) ?? [];
    // Abbreviations are refused: IST alone stands for three zones.
    const known = /^(z|utc|gmt)$/i.test(name) ? 'utc' : name.includes('/') ? name : undefined;
    const zone = Info.normalizeZone(hours ? `utc${hours}:${minutes}` : (known ?? 'unknown'));
    if (zone.isValid && Math.abs(Number(hours ?? 0)) <= 14) return zone;
    throw new InputError(`${quoted(name)} is not a clear time zone. Use an offset such as +01:00.`);
  }

  private day(text: string): DateTime {
    const day = this.days.get(text) ?? this.readDay(text);
    this.days.set(text, day);
    return day;
  }

  private readDay(text: string): DateTime {
    const [date, first, second, longYear, shortYear] = YEAR_LAST.exec(text) ?? [];
    if (date === text) {
      const year = Number(longYear ?? `${Number(shortYear) < 70 ? 20 : 19}${shortYear}`);
      if (shortYear) this.assumed.add('A year of two digits is read as the last part of its date.');
      const isDayFirst = this.orderOf(text, Number(first), Number(second)) === 'dmy';
      const [month, day] = isDayFirst ? [second, first] : [first, second];
      return DateTime.utc(year, Number(month), Number(day));
    }
    for (const format of DATE_FORMATS) {
      const day = DateTime.fromFormat(text.replaceAll(',', ''), format, { zone: 'utc', locale: 'en-US' });
      if (day.invalidReason !== 'unparsable') return day;
    }
    throw new InputError(`${quoted(text)} is not a clear date. ${EXAMPLE}`);
  }

  private orderOf(text: string, first: number, second: number): DateOrder {
    if (this.options.dateOrder) return this.options.dateOrder;
    if (first === second) return 'dmy';
    const { precedent } = this;
    if (!precedent) {
      throw new InputError(
        `${quoted(text)} is ambiguous: the day or the month may come first.`,
        undefined,
        'Write the year first, or pass --date-order dmy or mdy.',
      );
    }
    const order = orderShownBy(first, second);
    const leading = precedent.order === 'dmy' ? 'day' : 'month';
    if (!order)
      this.assumed.add(`Dates are read with the ${leading} first, as in ${quoted(precedent.text)}.`);
    if (!order || order === precedent.order) return precedent.order;
    throw new InputError(
      `${quoted(text)} has the day and the month the other way round from ${quoted(precedent.text)}.`,
    );
  }
}

function orderShownBy(first: number, second: number): DateOrder | undefined {
  return first > 12 ? 'dmy' : second > 12 ? 'mdy' : undefined;
}

function onTheDayClock(hour: number, meridiem: string): number {
  if (meridiem === '') return hour;
  return hour > 12 ? NaN : (hour % 12) + (meridiem.toLowerCase() === 'pm' ? 12 : 0);
}

/** Seconds, or milli-, micro- or nanoseconds: only one of them lands between 1973 and 2200. */
function fromEpoch(text: string): number {
  const [whole = '', fraction = ''] = text.split(/[.,]/);
  const digitsPastMs = 3 * Math.floor((whole.length - 12) / 3);
  // Digits are moved as text, since a double cannot hold nanoseconds.
  const ms = Number((whole + fraction.padEnd(3, '0')).slice(0, whole.length - digitsPastMs));
  if (whole.length >= 9 && whole.length <= 19 && ms < YEAR_2200) return ms;
  throw new InputError(`${quoted(text)} is not a time in seconds or milliseconds since 1970. ${EXAMPLE}`);
}
