import { ArrowLeft, ArrowRight, ZoomIn, ZoomOut } from 'lucide-react';
import { type CSSProperties, type ReactNode, useMemo, useState } from 'react';
import type { Lane, Replay } from '../../history/index.js';
import { groupBy } from '../../history/group-by.js';
import { count, duration } from '../../history/wording.js';
import { Card } from '../ui/page.js';
import { TIME_FORMATS, TIME_ZONE } from '../ui/words.js';
import { LaneRow, Legend } from './lane.js';
import { type Moments, Tally } from './moment.js';
import { shareOf, shifted, type Span, ticksOf, widthOf, withMargin, zoomed } from './scale.js';
import { useGestures } from './use-gestures.js';
import type { View } from './use-view.js';
import './chart.css';

const LANES_A_PAGE = 10;
const ZOOM_STEP = 3;

const percent = (span: Span, time: number): string => `${100 * shareOf(span, time)}%`;

function touches({ from, until }: Span, { at, observed, replayed }: Lane): boolean {
  const lasts = [observed, replayed].some(
    ({ lateResult, endedAt = Infinity }) => (lateResult?.at ?? endedAt) >= from,
  );
  return at <= until && lasts;
}

export function Chart({
  replay,
  view,
  moments,
}: {
  replay: Replay;
  view: View;
  moments: Moments;
}): ReactNode {
  const { span, at, selected, setAt } = view;
  const { from, until } = span;
  const { plot, width, dragged, handlers } = useGestures(view);
  const lanes = useMemo(
    () => replay.lanes.filter((lane) => touches({ from, until }, lane)),
    [replay, from, until],
  );
  const heartbeats = useMemo(() => {
    const events = replay.recording?.events.filter((event) => event.type === 'DeploymentHeartbeat') ?? [];
    return groupBy(events, (event) => event.data.deploymentId);
  }, [replay]);
  const varying = useMemo(
    () =>
      (['project', 'environment'] as const).filter((part) =>
        replay.lanes.some((lane) => lane[part] !== replay.lanes[0]?.[part]),
      ),
    [replay],
  );

  const [asked, setPage] = useState(() =>
    Math.floor(Math.max(0, selected ? lanes.indexOf(selected) : 0) / LANES_A_PAGE),
  );
  const pages = Math.ceil(lanes.length / LANES_A_PAGE);
  const page = Math.max(0, Math.min(asked, pages - 1));
  const ticks = ticksOf(span, Math.max(2, width / 100));

  return (
    <Card
      title="Requests"
      aside={
        <span className="muted">
          {count(lanes.length, 'lane')} in {duration(widthOf(span))}
        </span>
      }
      actions={<Zoom view={view} lanes={lanes} />}
    >
      <div className="chart" {...handlers}>
        <div className="axis">
          <label htmlFor="scrubber" className="small muted">
            Instant <span>({TIME_ZONE})</span>
          </label>
          <div ref={plot} className="plot">
            {ticks.map((tick) => (
              <span key={tick.at} className="tick" style={{ left: percent(span, tick.at) }}>
                {tick.label}
              </span>
            ))}
            <input
              id="scrubber"
              type="range"
              min={from}
              max={until}
              step="any"
              value={at}
              aria-valuetext={TIME_FORMATS.exact.format(at)}
              onChange={({ target: { valueAsNumber: time } }) =>
                setAt(time > at ? Math.ceil(time) : Math.floor(time))
              }
            />
          </div>
          <Tally moments={moments} />
        </div>{' '}
        <div className="lanes-frame">
          <div className="overlay" aria-hidden>
            <div className="plot">
              {ticks.map((tick) => (
                <i key={tick.at} className="rule" style={{ left: percent(span, tick.at) }} />
              ))}
              {dragged && (
                <i
                  className="dragged"
                  style={{
                    left: percent(span, dragged.from),
                    width: `${(100 * widthOf(dragged)) / widthOf(span)}%`,
                  }}
                />
              )}
            </div>
          </div>
          <ol className="lanes" aria-label="Lanes" style={{ '--at': percent(span, at) } as CSSProperties}>
            {lanes.slice(page * LANES_A_PAGE, (page + 1) * LANES_A_PAGE).map((lane) => (
              <LaneRow
                key={lane.number}
                lane={lane}
                origin={replay.from}
                from={from}
                until={until}
                heartbeats={heartbeats.get(lane.deploymentId)}
                place={varying.map((part) => lane[part]).join(' ')}
                isSelected={lane === selected}
              />
            ))}
          </ol>
          {lanes.length === 0 && <p className="blank">No request was open in this stretch.</p>}
        </div>
      </div>
      <footer className="actions">
        <Legend />
        {pages > 1 && (
          <>
            <span className="muted">
              Page {page + 1} of {pages}
            </span>
            <button disabled={page === 0} onClick={() => setPage(page - 1)}>
              Earlier lanes
            </button>
            <button disabled={page === pages - 1} onClick={() => setPage(page + 1)}>
              Later lanes
            </button>
          </>
        )}
      </footer>
    </Card>
  );
}

function Zoom({ view: { span, at, setSpan }, lanes }: { view: View; lanes: Lane[] }): ReactNode {
  const moves = [
    ['Move earlier', ArrowLeft, shifted(span, -0.5)],
    ['Move later', ArrowRight, shifted(span, 0.5)],
    ['Zoom out', ZoomOut, zoomed(span, ZOOM_STEP, at)],
    ['Zoom in', ZoomIn, zoomed(span, 1 / ZOOM_STEP, at)],
  ] as const;
  const arrivals = { from: lanes[0]?.at ?? span.from, until: lanes.at(-1)?.at ?? span.until };
  return (
    <>
      <div className="segments">
        {moves.map(([label, Icon, to]) => (
          <button key={label} className="icon" aria-label={label} title={label} onClick={() => setSpan(to)}>
            <Icon />
          </button>
        ))}
      </div>
      <button onClick={() => setSpan(withMargin(zoomed(arrivals, 1.25, arrivals.from)))}>Fit arrivals</button>
      <button onClick={() => setSpan(null)}>Fit all</button>
    </>
  );
}
