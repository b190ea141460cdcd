import { memo, type ReactNode } from 'react';
import type { Replay, Summary } from '../../history/index.js';
import { count, duration } from '../../history/wording.js';
import { Card } from '../ui/page.js';
import { SIDES, sides } from './lane.js';

const alarming = (total: number): ReactNode =>
  total > 0 ? <strong className="danger toned">{total}</strong> : 0;

const MEASURES: Record<string, (summary: Summary) => ReactNode> = {
  'Deploys started': ({ started }) => started,
  Overlaps: ({ overlaps }) => alarming(overlaps),
  'False failures': ({ falseFailures }) => alarming(falseFailures),
  Rejected: ({ rejected }) => rejected,
  Superseded: ({ superseded }) => superseded,
  Abandoned: ({ abandoned }) => abandoned,
  'Longest wait': ({ longestWaitMs }) => (longestWaitMs > 0 ? duration(longestWaitMs) : 'none'),
  'Left live': ({ live }) =>
    live.length > 3
      ? count(live.length, 'version')
      : live.map(({ version }) => version ?? 'no version').join(', ') || 'nothing',
};

export const Outcome = memo(function Outcome({ replay }: { replay: Replay }): ReactNode {
  return (
    <Card title="Outcome">
      <table className="outcome">
        <thead>
          <tr>
            <th scope="col">
              <span className="unseen">Measure</span>
            </th>
            {sides.map((side) => (
              <th key={side} scope="col">
                {SIDES[side]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {Object.entries(MEASURES).map(([name, measure]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {sides.map((side) => (
                <td key={side}>{measure(replay[side])}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {replay.assumptions.length > 0 && (
        <footer className="small muted">
          <strong>Assumed:</strong> {replay.assumptions.join(' ')}
        </footer>
      )}
    </Card>
  );
});
