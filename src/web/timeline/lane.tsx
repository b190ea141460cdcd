import { memo, type ReactNode } from 'react';
import type { Lane, Run, Side } from '../../history/index.js';
import { stepsOf } from '../../history/replay/steps.js';
import { setParams } from '../ui/address.js';
import { STATES } from '../ui/badge.js';
import { clamp, offset, shareOf, type Span } from './scale.js';
import './marks.css';

export const SIDES: Record<Side, string> = { observed: 'Observed', replayed: 'Replayed' };
export const sides = Object.keys(SIDES) as Side[];

/** Heartbeats that fall on the same one of this many places are drawn once. */
const HEARTBEAT_PLACES = 200;

interface LaneProps extends Span {
  readonly lane: Lane;
  /** Offsets count from here. */
  readonly origin: number;
  readonly heartbeats: readonly { at: string }[] | undefined;
  /** What sets its environment apart from the others in the incident. */
  readonly place: string;
  readonly isSelected: boolean;
}

export const LaneRow = memo(function LaneRow({
  lane,
  origin,
  heartbeats,
  place,
  isSelected,
  ...span
}: LaneProps): ReactNode {
  const { number, request, requestId, at } = lane;
  return (
    <li className="lane">
      <button
        className="lane-label"
        aria-expanded={isSelected}
        onClick={() => setParams({ request: isSelected ? undefined : requestId })}
      >
        <span className="clip">
          <strong>#{number}</strong> {request.actor} {request.version && <code>{request.version}</code>}
        </span>
        <span className="clip small muted">
          {lane.carriedOver ? 'from earlier' : offset(at - origin)}
          {place && ` · ${place}`}
        </span>
      </button>
      {sides.map((side) => (
        <Track
          key={side}
          side={side}
          run={lane[side]}
          span={span}
          heartbeats={side === 'observed' ? heartbeats : undefined}
        />
      ))}
    </li>
  );
});

function Track({
  side,
  run,
  span,
  heartbeats = [],
}: {
  side: Side;
  run: Run;
  span: Span;
  heartbeats: LaneProps['heartbeats'];
}): ReactNode {
  const { status, queuedAt, claimedAt, startedAt, silentFrom, endedAt, stalls = [], lateResult } = run;
  const [, tone, Icon] = STATES[status];
  const end = endedAt ?? Infinity;
  const place = (time: number): number => 100 * clamp(shareOf(span, time), 0, 1);
  const isShown = (time: number | undefined): time is number =>
    time !== undefined && time >= span.from && time <= span.until;

  const bars: [kind: string, from: number | undefined, until: number][] = [
    ['waiting', queuedAt, claimedAt ?? end],
    ['claimed', claimedAt, startedAt ?? end],
    [run.overlaps ? 'overlapping' : 'running', startedAt, end],
    ...stalls.map(({ from, until }): [string, number, number] => ['silent', from, until]),
    ['silent', silentFrom, end],
  ];
  const beats = heartbeats.map(({ at }) => Date.parse(at)).filter(isShown);
  const beatPlaces = new Map(beats.map((time) => [Math.round(shareOf(span, time) * HEARTBEAT_PLACES), time]));
  const verdict =
    endedAt === undefined ? `still ${status}` : stepsOf(run).findLast(({ type }) => type === status)?.text;

  return (
    <>
      <span className="side small muted">{SIDES[side]}</span>
      <div className="track" aria-hidden>
        {bars.map(
          ([kind, from, until], index) =>
            from !== undefined &&
            place(until) > place(from) && (
              <i
                key={index}
                className={`bar ${kind}`}
                style={{ left: `${place(from)}%`, width: `${place(until) - place(from)}%` }}
              />
            ),
        )}
        {[...beatPlaces.values()].map((time) => (
          <i key={time} className="beat" style={{ left: `${place(time)}%` }} />
        ))}
        {isShown(lateResult?.at) && <i className="late" style={{ left: `${place(lateResult.at)}%` }} />}
        {isShown(endedAt) && (
          <i className={`ending ${tone}`} style={{ left: `${place(endedAt)}%` }}>
            <Icon />
          </i>
        )}
      </div>
      <span className={`verdict small ${tone}`} title={verdict}>
        <Icon /> <span>{verdict}</span>
      </span>
    </>
  );
}

const KEY = {
  'bar waiting': 'Queued',
  'bar claimed': 'Claimed',
  'bar running': 'Running',
  'bar overlapping': 'Overlapping',
  'bar silent': 'Silent',
  beat: 'Heartbeat',
  late: 'Late result',
};

export function Legend(): ReactNode {
  return (
    <ul className="legend small muted grow">
      {Object.entries(KEY).map(([kind, words]) => (
        <li key={kind}>
          <i className={kind} /> {words}
        </li>
      ))}
      <li className="hint">Drag across the lanes to zoom.</li>
    </ul>
  );
}
