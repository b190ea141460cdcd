import { memo, type ReactNode } from 'react';
import type { Comparison, Replay, Summary, WhatIf } from '../../replay/index.js';
import { summaryTable } from '../../replay/report/summary-table.js';
import { capitalized, count } from '../../wording/index.js';
import { Card } from '../ui/page.js';
import { shortVersion } from '../ui/words.js';
import { SCENARIOS } from './lane.js';
import './outcome.css';

export const Outcome = memo(function Outcome({ replay }: { replay: Replay }): ReactNode {
  return (
    <Card title="Outcome">
      <Summaries
        columns={{ [SCENARIOS.observed]: replay.observed, [SCENARIOS.replayed]: replay.replayed }}
        assumptions={replay.assumptions}
      />
    </Card>
  );
});

export function Policies({ comparison, whatIf }: { comparison: Comparison; whatIf: WhatIf }): ReactNode {
  const { leaseSeconds, debounceSeconds } = whatIf;
  const changes = [
    leaseSeconds !== undefined && `a lease of ${leaseSeconds} s`,
    debounceSeconds !== undefined && `a debounce of ${debounceSeconds} s for latest and cancel`,
  ].filter(Boolean);
  return (
    <Card
      title="Policies side by side"
      aside={changes.length > 0 && <span className="muted">with {changes.join(' and ')}</span>}
    >
      <Summaries
        columns={{ [SCENARIOS.observed]: comparison.observed, ...comparison.policies }}
        assumptions={comparison.assumptions}
      />
    </Card>
  );
}

function Summaries({
  columns,
  assumptions,
}: {
  columns: Record<string, Summary>;
  assumptions: readonly string[];
}): ReactNode {
  const { rows, environmentsLeftOut } = summaryTable(Object.values(columns));
  return (
    <>
      <table className="outcome">
        <thead>
          <tr>
            <th scope="col">
              <span className="unseen">Measure</span>
            </th>
            {Object.keys(columns).map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ label, cells, countsHarm }) => (
            <tr key={label}>
              <th scope="row">{capitalized(label)}</th>
              {cells.map((cell, index) => (
                <td key={index}>
                  {countsHarm && cell ? (
                    <strong className="danger toned">{cell}</strong>
                  ) : (
                    shortVersion(String(cell))
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {environmentsLeftOut > 0 && (
        <footer className="small muted">Not shown: {count(environmentsLeftOut, 'more environment')}.</footer>
      )}
      {assumptions.length > 0 && (
        <footer className="small muted">
          <strong>Assumed:</strong>
          <ul className="assumptions">
            {assumptions.map((assumption) => (
              <li key={assumption}>{assumption}</li>
            ))}
          </ul>
        </footer>
      )}
    </>
  );
}
