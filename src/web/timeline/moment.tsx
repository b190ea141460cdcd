import { type ReactNode, useDeferredValue, useMemo } from 'react';
import type { EnvironmentMoment, Lane, Replay, Side } from '../../replay/index.js';
import { stateAt, statusAt } from '../../replay/moment.js';
import { count } from '../../wording/index.js';
import { Badge, type State } from '../ui/badge.js';
import { Card } from '../ui/page.js';
import { TIME_FORMATS } from '../ui/words.js';
import { SIDES, sides, Version } from './lane.js';
import { offset } from './scale.js';

const MOST_SHOWN = 6;

/** Each environment's state at one instant, the busiest first. */
export type Moments = Record<Side, EnvironmentMoment[]> & { readonly at: number };

/** It may lag behind the scrubber, which must stay smooth in a large incident. */
export function useMoments(replay: Replay, scrubbedTo: number): Moments {
  const at = useDeferredValue(scrubbedTo);
  return useMemo(() => {
    const busiestFirst = (side: Side): EnvironmentMoment[] =>
      stateAt(replay, side, at).sort((left, right) => right.running.length - left.running.length);
    return { at, observed: busiestFirst('observed'), replayed: busiestFirst('replayed') };
  }, [replay, at]);
}

/** The instant in brief, to stand beside the scrubber. */
export function Tally({ moments }: { moments: Moments }): ReactNode {
  const total = (side: Side, kind: 'running' | 'waiting'): number =>
    moments[side].reduce((sum, moment) => sum + moment[kind].length, 0);
  return (
    <div className="tally small">
      {sides.map((side) => (
        <p key={side}>
          <span className="muted">{SIDES[side]}:</span> {total(side, 'running')} running,{' '}
          {total(side, 'waiting')} queued
        </p>
      ))}
    </div>
  );
}

export function Moment({ replay, moments }: { replay: Replay; moments: Moments }): ReactNode {
  const { at } = moments;
  return (
    <Card
      title="At this instant"
      aside={
        <span className="muted">{`${TIME_FORMATS.exact.format(at)} (${offset(at - replay.from)})`}</span>
      }
    >
      <div className="panes">
        {sides.map((side) => (
          <div key={side} className="stack tight" role="group" aria-label={SIDES[side]}>
            <h3>{SIDES[side]}</h3>
            {moments[side].slice(0, MOST_SHOWN).map((moment) => (
              <Standing key={`${moment.project} ${moment.environment}`} moment={moment} side={side} at={at} />
            ))}
            {moments[side].length > MOST_SHOWN && (
              <p className="muted">and {count(moments[side].length - MOST_SHOWN, 'more environment')}</p>
            )}
          </div>
        ))}
      </div>
    </Card>
  );
}

function Standing({
  moment: { project, environment, running, waiting, live },
  side,
  at,
}: {
  moment: EnvironmentMoment;
  side: Side;
  at: number;
}): ReactNode {
  const stateOf = ({ [side]: run }: Lane): State => {
    const { silentFrom = Infinity, stalls = [] } = run;
    const isSilent = at > silentFrom || stalls.some(({ from, until }) => from < at && at < until);
    return isSilent ? 'silent' : (statusAt(run, at) ?? 'queued');
  };
  const open = [...running, ...waiting];
  return (
    <div className="stack tight">
      <p>
        {project} <span className="muted">{environment}</span>
        {running.length > 1 && <strong className="danger toned"> · {running.length} deploys overlap</strong>}
      </p>
      {open.slice(0, MOST_SHOWN).map((lane) => (
        <p key={lane.number}>
          <Badge state={stateOf(lane)} /> #{lane.number} {lane.request.actor}{' '}
          <Version of={lane[side].rollbackTarget ?? lane.request} />
        </p>
      ))}
      {open.length > MOST_SHOWN && <p className="muted">and {open.length - MOST_SHOWN} more</p>}
      <p>
        <Badge state={live ? 'live' : 'empty'} /> <Version of={live} />
      </p>
    </div>
  );
}
