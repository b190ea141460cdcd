import { useCallback, useMemo } from 'react';
import type { Lane } from '../../replay/index.js';
import { setParams, useParams } from '../ui/address.js';
import { burstsOf } from './bursts.js';
import { clamp, type Span } from './scale.js';

export const LANES_A_PAGE = 10;

export interface Paging {
  /** Every lane that is open at some time in the span. */
  readonly lanes: readonly Lane[];
  /** The index in `lanes` of the first one on the page. */
  readonly first: number;
  readonly page: readonly Lane[];
  readonly bursts: readonly Lane[][];
  readonly selected: Lane | undefined;
  readonly showFrom: (lane: Lane | undefined) => void;
  readonly select: (lane: Lane | undefined) => void;
}

function touches({ from, until }: Span, { at, observed, replayed }: Lane): boolean {
  const lasts = [observed, replayed].some(
    ({ lateResult, endedAt = Infinity }) => (lateResult?.at ?? endedAt) >= from,
  );
  return at <= until && lasts;
}

/** The page starts at the lane that the address names. Without one it shows the largest burst, or else the newest lanes. */
export function usePaging(all: readonly Lane[], { from, until }: Span): Paging {
  const { lane: asked, request } = useParams();
  const lanes = useMemo(() => all.filter((lane) => touches({ from, until }, lane)), [all, from, until]);
  const bursts = useMemo(() => burstsOf(all), [all]);
  const selected = request ? all.find(({ requestId }) => requestId === request) : undefined;

  const burstStart = (selected ? bursts.find((burst) => burst.includes(selected)) : bursts[0])?.[0]?.number;
  // A selected lane must be on the page, even if it is far into its burst.
  const opening = selected
    ? Math.max(burstStart ?? selected.number - 1, selected.number - LANES_A_PAGE + 1)
    : burstStart;
  const start = Number(asked) || (opening ?? Infinity);
  const index = lanes.findIndex(({ number }) => number >= start);
  const first = clamp(index < 0 ? Infinity : index, 0, Math.max(0, lanes.length - LANES_A_PAGE));
  const page = lanes.slice(first, first + LANES_A_PAGE);
  const top = page[0]?.number.toString();
  const select = useCallback((lane?: Lane) => setParams({ request: lane?.requestId, lane: top }), [top]);
  return {
    lanes,
    first,
    page,
    bursts,
    selected,
    showFrom: (lane) => setParams({ lane: lane?.number.toString() }),
    select,
  };
}
