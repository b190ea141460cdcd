import type { ReactNode } from 'react';
import type { Replay } from '../../replay/index.js';
import { count } from '../../wording/index.js';
import { Notice } from '../ui/notice.js';
import { Chart } from './chart.js';
import { LaneDetails } from './lane-details.js';
import { Outcome } from './outcome.js';
import { Snapshot, useSnapshots } from './snapshot.js';
import { useView } from './use-view.js';

export function Incident({ replay }: { replay: Replay }): ReactNode {
  const view = useView(replay);
  const snapshots = useSnapshots(replay, view.at);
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
      <Chart replay={replay} view={view} snapshots={snapshots} />
      <div className="halves">
        <div className="stack">
          {view.selected && <LaneDetails replay={replay} lane={view.selected} view={view} />}
          <Snapshot replay={replay} snapshots={snapshots} />
        </div>
        <Outcome replay={replay} />
      </div>
    </>
  );
}
