/** A range of time, in milliseconds since the epoch. */
export interface Span {
  readonly from: number;
  readonly until: number;
}

const NARROWEST_MS = 10;
const MARGIN = 0.03;
const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((times) => times * unit)),
  ...[1, 2, 3, 6, 12].map((times) => times * HOUR),
  ...[1, 2, 7, 14, 30, 90, 365].map((times) => times * DAY),
];

export const widthOf = ({ from, until }: Span): number => until - from;
export const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);

/** Where a time lies in a span, from 0 to 1. */
export const shareOf = (span: Span, time: number): number => (time - span.from) / widthOf(span);
export const timeAt = (span: Span, share: number): number => span.from + share * widthOf(span);

export function withMargin(span: Span): Span {
  const margin = Math.max(widthOf(span) * MARGIN, NARROWEST_MS / 2);
  return { from: Math.floor(span.from - margin), until: Math.ceil(span.until + margin) };
}

/** The nearest span that lies within `whole` and is wide enough to draw. */
export function within(whole: Span, span: Span): Span {
  const width = Math.round(clamp(widthOf(span), NARROWEST_MS, widthOf(whole)));
  const from = Math.round(clamp(span.from, whole.from, whole.until - width));
  return { from, until: from + width };
}

/** Scales a span's width by `factor`, leaving the time `pivot` where it is. */
export function zoomed({ from, until }: Span, factor: number, pivot: number): Span {
  return { from: pivot - (pivot - from) * factor, until: pivot + (until - pivot) * factor };
}

export function shifted(span: Span, share: number): Span {
  return { from: timeAt(span, share), until: timeAt(span, 1 + share) };
}

/** Round times of the local clock within a span, at most `most` of them, with their labels. */
export function ticksOf(span: Span, most: number): { at: number; label: string }[] {
  const step = STEPS.find((each) => widthOf(span) / each <= most) ?? widthOf(span) / most;
  const format = new Intl.DateTimeFormat('en', {
    hourCycle: 'h23',
    ...(step >= 6 * HOUR && { month: 'short', day: 'numeric' }),
    ...(step < DAY && { hour: '2-digit', minute: '2-digit' }),
    ...(step < MINUTE && { second: '2-digit' }),
    ...(step < SECOND && { fractionalSecondDigits: 3 }),
  });
  const zoneMs = new Date(span.from).getTimezoneOffset() * MINUTE;
  const ticks = [];
  for (let at = Math.ceil((span.from - zoneMs) / step) * step + zoneMs; at <= span.until; at += step)
    ticks.push({ at, label: format.format(at) });
  return ticks;
}

/** The arrivals of these lanes, with some room after the last. */
export function arrivalsOf(lanes: readonly { at: number }[]): Span {
  const from = lanes[0]?.at ?? 0;
  return withMargin(zoomed({ from, until: lanes.at(-1)?.at ?? from }, 1.25, from));
}

/** Never rounded, since requests that race differ by milliseconds: `+41 ms`, `+1 min 0.041 s`. */
export function offset(ms: number): string {
  const size = Math.round(Math.abs(ms));
  const parts = [
    [Math.floor(size / DAY), 'd'],
    [Math.floor((size % DAY) / HOUR), 'h'],
    [Math.floor((size % HOUR) / MINUTE), 'min'],
    [((size % MINUTE) / SECOND).toFixed(size % SECOND === 0 ? 0 : 3), 's'],
  ].filter(([amount]) => Number(amount) > 0);
  return `${ms < 0 ? '−' : '+'}${size < SECOND ? `${size} ms` : parts.flat().join(' ')}`;
}
