import { type ReactNode, useDeferredValue, useMemo } from 'react';
import type { EnvironmentSnapshot, Lane, Replay, Scenario } from '../../replay/index.js';
import { stateAt, statusAt } from '../../replay/report/snapshot.js';
import { count, who } from '../../wording/index.js';
import { Badge, type State } from '../ui/badge.js';
import { Card } from '../ui/page.js';
import { TIME_FORMATS } from '../ui/words.js';
import { SCENARIOS, scenarios, Version } from './lane.js';
import { offset } from './scale.js';

const MOST_SHOWN = 6;

/** Each environment's state at one instant, the busiest first. */
export type Snapshots = Record<Scenario, EnvironmentSnapshot[]> & { readonly at: number };

/** It may lag behind the scrubber, which must stay smooth in a large incident. */
export function useSnapshots(replay: Replay, scrubbedTo: number): Snapshots {
  const at = useDeferredValue(scrubbedTo);
  return useMemo(() => {
    const busiestFirst = (scenario: Scenario): EnvironmentSnapshot[] =>
      stateAt(replay, scenario, at).sort((left, right) => right.running.length - left.running.length);
    return { at, observed: busiestFirst('observed'), replayed: busiestFirst('replayed') };
  }, [replay, at]);
}

/** The instant in brief, to stand beside the scrubber. */
export function Tally({ snapshots }: { snapshots: Snapshots }): ReactNode {
  const total = (scenario: Scenario, kind: 'running' | 'waiting'): number =>
    snapshots[scenario].reduce((sum, snapshot) => sum + snapshot[kind].length, 0);
  return (
    <div className="tally small">
      {scenarios.map((scenario) => (
        <p key={scenario}>
          <span className="muted">{SCENARIOS[scenario]}:</span> {total(scenario, 'running')} running,{' '}
          {total(scenario, 'waiting')} queued
        </p>
      ))}
    </div>
  );
}

export function Snapshot({ replay, snapshots }: { replay: Replay; snapshots: Snapshots }): ReactNode {
  const { at } = snapshots;
  return (
    <Card
      title="At this instant"
      aside={
        <span className="muted">{`${TIME_FORMATS.exact.format(at)} (${offset(at - replay.from)})`}</span>
      }
    >
      <div className="panes">
        {scenarios.map((scenario) => (
          <div key={scenario} className="stack tight" role="group" aria-label={SCENARIOS[scenario]}>
            <h3>{SCENARIOS[scenario]}</h3>
            {snapshots[scenario].slice(0, MOST_SHOWN).map((snapshot) => (
              <Standing
                key={`${snapshot.project} ${snapshot.environment}`}
                snapshot={snapshot}
                scenario={scenario}
                at={at}
              />
            ))}
            {snapshots[scenario].length > MOST_SHOWN && (
              <p className="muted">
                and {count(snapshots[scenario].length - MOST_SHOWN, 'more environment')}
              </p>
            )}
          </div>
        ))}
      </div>
    </Card>
  );
}

function Standing({
  snapshot: { project, environment, running, waiting, live },
  scenario,
  at,
}: {
  snapshot: EnvironmentSnapshot;
  scenario: Scenario;
  at: number;
}): ReactNode {
  const stateOf = ({ [scenario]: run }: Lane): State => {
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
          <Badge state={stateOf(lane)} /> #{lane.number}{' '}
          {lane.request.actor && who({ ...lane.request, principal: lane.principal })}{' '}
          <Version of={lane[scenario].rollbackTarget ?? lane.request} />
        </p>
      ))}
      {open.length > MOST_SHOWN && <p className="muted">and {open.length - MOST_SHOWN} more</p>}
      <p>
        <Badge state={live ? 'live' : 'empty'} /> <Version of={live} />
      </p>
    </div>
  );
}
