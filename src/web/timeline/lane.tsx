import { memo, type ReactNode } from 'react';
import { isRollback } from '../../replay/incident.js';
import type { Lane, Run, Scenario } from '../../replay/index.js';
import { stepsOf } from '../../replay/report/steps.js';
import { who } from '../../wording/index.js';
import { STATES } from '../ui/badge.js';
import { shortVersion } from '../ui/words.js';
import './marks.css';
import { clamp, offset, shareOf, type Span } from './scale.js';

export const SCENARIOS: Record<Scenario, string> = { observed: 'Observed', replayed: 'Replayed' };
export const scenarios = Object.keys(SCENARIOS) as Scenario[];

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
  readonly onSelect: (lane: Lane | undefined) => void;
}

export const LaneRow = memo(function LaneRow({
  lane,
  origin,
  heartbeats,
  place,
  isSelected,
  onSelect,
  ...span
}: LaneProps): ReactNode {
  const { number, request, at } = lane;
  return (
    <li className="lane">
      <button
        className="lane-label"
        aria-expanded={isSelected}
        onClick={() => onSelect(isSelected ? undefined : lane)}
      >
        <span>
          <strong>#{number}</strong> {request.actor && who({ ...request, principal: lane.principal })}{' '}
          {isRollback(request) && 'rollback '}
          <Version of={lane.observed.rollbackTarget ?? request} />
        </span>
        <span className="small muted">
          {lane.carriedOver ? 'from earlier' : offset(at - origin)}
          {place && ` · ${place}`}
        </span>
      </button>
      {scenarios.map((scenario) => (
        <Track
          key={scenario}
          scenario={scenario}
          run={lane[scenario]}
          span={span}
          heartbeats={scenario === 'observed' ? heartbeats : undefined}
        />
      ))}
    </li>
  );
});

export function Version({ of }: { of: { version?: string | null } | null | undefined }): ReactNode {
  return of?.version && <code title={of.version}>{shortVersion(of.version)}</code>;
}

function Track({
  scenario,
  run,
  span,
  heartbeats = [],
}: {
  scenario: Scenario;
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
  // Nothing is known of the time after the window, in which it may long have ended.
  const verdict =
    endedAt === undefined
      ? `${status} when this window ends`
      : stepsOf(run).findLast(({ type }) => type === status)?.text;

  return (
    <>
      <span className="side small muted">{SCENARIOS[scenario]}</span>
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
      <span className={`verdict small ${tone}`}>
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
