import { ArrowLeft, ArrowRight, ZoomIn, ZoomOut } from 'lucide-react';
import { type CSSProperties, type ReactNode, useMemo } from 'react';
import { groupBy } from '../../collections/group-by.js';
import type { Replay } from '../../replay/index.js';
import { count, duration } from '../../wording/index.js';
import { Card } from '../ui/page.js';
import { TIME_FORMATS, TIME_ZONE } from '../ui/words.js';
import { BurstList } from './burst-list.js';
import './chart.css';
import { LaneRow, Legend } from './lane.js';
import { arrivalsOf, shareOf, shifted, type Span, ticksOf, widthOf, zoomed } from './scale.js';
import { type Snapshots, Tally } from './snapshot.js';
import { useGestures } from './use-gestures.js';
import { LANES_A_PAGE } from './use-paging.js';
import type { View } from './use-view.js';

const ZOOM_STEP = 3;

const percent = (span: Span, time: number): string => `${100 * shareOf(span, time)}%`;

export function Chart({
  replay,
  view,
  snapshots,
}: {
  replay: Replay;
  view: View;
  snapshots: Snapshots;
}): ReactNode {
  const { span, at, lanes, first, page, selected, select, showFrom, setAt } = view;
  const nextLane = lanes[first + LANES_A_PAGE];
  const { from, until } = span;
  const { plot, width, dragged, handlers } = useGestures(view);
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

  const ticks = ticksOf(span, Math.max(2, width / 100));

  return (
    <Card
      title="Requests"
      aside={
        <span className="muted">
          {count(lanes.length, 'lane')} in {duration(widthOf(span))}
        </span>
      }
      actions={<Zoom view={view} />}
    >
      <BurstList view={view} />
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
          <Tally snapshots={snapshots} />
        </div>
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
            {page.map((lane) => (
              <LaneRow
                key={lane.number}
                lane={lane}
                origin={replay.from}
                from={from}
                until={until}
                heartbeats={heartbeats.get(lane.deploymentId)}
                place={varying.map((part) => lane[part]).join(' ')}
                isSelected={lane === selected}
                onSelect={select}
              />
            ))}
          </ol>
          {lanes.length === 0 && <p className="blank">No request was open in this time range.</p>}
        </div>
      </div>
      <footer className="actions">
        <Legend />
        {lanes.length > LANES_A_PAGE && (
          <>
            <span className="muted">
              Lanes {first + 1} to {first + page.length} of {lanes.length}
            </span>
            <button disabled={first === 0} onClick={() => showFrom(lanes[Math.max(0, first - LANES_A_PAGE)])}>
              Earlier lanes
            </button>
            <button disabled={!nextLane} onClick={() => showFrom(nextLane)}>
              Later lanes
            </button>
          </>
        )}
      </footer>
    </Card>
  );
}

function Zoom({ view: { span, at, lanes, setSpan } }: { view: View }): ReactNode {
  const moves = [
    ['Move earlier', ArrowLeft, shifted(span, -0.5)],
    ['Move later', ArrowRight, shifted(span, 0.5)],
    ['Zoom out', ZoomOut, zoomed(span, ZOOM_STEP, at)],
    ['Zoom in', ZoomIn, zoomed(span, 1 / ZOOM_STEP, at)],
  ] as const;
  return (
    <>
      <div className="segments">
        {moves.map(([label, Icon, to]) => (
          <button key={label} className="icon" aria-label={label} title={label} onClick={() => setSpan(to)}>
            <Icon />
          </button>
        ))}
      </div>
      <button disabled={lanes.length === 0} onClick={() => setSpan(arrivalsOf(lanes))}>
        Fit arrivals
      </button>
      <button onClick={() => setSpan(null)}>Fit all</button>
    </>
  );
}
