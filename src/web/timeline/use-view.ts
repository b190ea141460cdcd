import { useEffect, useState } from 'react';
import type { Replay } from '../../replay/index.js';
import { setParams, useParams } from '../ui/address.js';
import { clamp, type Span, within, withMargin } from './scale.js';
import { type Paging, usePaging } from './use-paging.js';

const SETTLE_MS = 300;

/** What the timeline shows: a range of the incident, an instant in it, and perhaps one request in detail. */
export interface View extends Paging {
  readonly span: Span;
  readonly at: number;
  /** Null shows everything. */
  readonly setSpan: (span: Span | null) => void;
  readonly setAt: (at: number) => void;
}

export function useView({ from, until, lanes, recording }: Replay): View {
  const params = useParams();
  const [span, setSpan] = useState(() => {
    const [start = NaN, end = NaN] = params.view?.split('-').map(Number) ?? [];
    return start < end ? { from: start, until: end } : null;
  });
  const [at, setAt] = useState(Number(params.at) || null);

  // Browsers limit how often the address may change, and a drag would pass that.
  useEffect(() => {
    const changes = { view: span ? `${span.from}-${span.until}` : undefined, at: at?.toString() };
    if (changes.view === params.view && changes.at === params.at) return;
    const timer = setTimeout(() => setParams(changes, { replace: true }), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [span, at, params.view, params.at]);

  const isOpen = lanes.some(({ observed }) => observed.endedAt === undefined);
  const whole = withMargin({ from, until: Math.max(until, isOpen ? (recording?.until ?? 0) : 0) });
  const shown = span ? within(whole, span) : whole;
  const paging = usePaging(lanes, shown);
  // The scrubber starts on the decision that is likeliest to be of interest.
  const { observed, at: arrival = from } = paging.selected ?? paging.bursts[0]?.at(-1) ?? lanes.at(-1) ?? {};
  const decidedAt =
    observed?.queuedAt ?? observed?.claimedAt ?? observed?.startedAt ?? observed?.endedAt ?? arrival;
  return {
    ...paging,
    span: shown,
    at: clamp(at ?? decidedAt, shown.from, shown.until),
    setSpan: (wanted) => setSpan(wanted && within(whole, wanted)),
    setAt: (time) => setAt(Math.round(time)),
  };
}
