import type { ReactNode } from 'react';
import type { Replay } from '../../replay/index.js';
import { count } from '../../wording/index.js';
import { Notice } from '../ui/notice.js';
import { Chart } from './chart.js';
import { LaneDetails } from './lane-details.js';
import { Moment, useMoments } from './moment.js';
import { Outcome } from './outcome.js';
import { useView } from './use-view.js';

export function Incident({ replay }: { replay: Replay }): ReactNode {
  const view = useView(replay);
  const moments = useMoments(replay, view.at);
  const { differences } = replay;
  const first = differences?.[0];
  return (
    <>
      {first && (
        <Notice tone="warning">
          The rules now make {count(differences.length, 'decision')} otherwise than recorded. The first, for{' '}
          {first.requestId}, was <code>{first.recorded}</code> and is now <code>{first.replayed}</code>.
        </Notice>
      )}
      <Chart replay={replay} view={view} moments={moments} />
      <div className="halves">
        <div className="stack">
          {view.selected && <LaneDetails replay={replay} lane={view.selected} view={view} />}
          <Moment replay={replay} moments={moments} />
        </div>
        <Outcome replay={replay} />
      </div>
    </>
  );
}
