import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Figures, Stats } from '../../client/index.js';
import { FIGURES, showFigure, WAIT_NAMES, waitRows } from '../../wording/stats.js';
import { address, useParams } from '../ui/address.js';
import { Card } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { type Part, samplesAddress } from './selection.js';

const HEADINGS = { week: 'Week of', project: 'Project', environment: 'Environment' };

/** Every figure for each week, project or environment. By week, it has the numbers of the charts. */
export function Breakdown({
  stats: { by, groups, hasMore },
  whole,
}: {
  stats: Stats;
  whole: Part;
}): ReactNode {
  const params = useParams();
  const figures = Object.values(FIGURES);
  return (
    <>
      <Table name="figures" columns={[HEADINGS[by], ...figures.map(({ name }) => name)]}>
        {groups.map((group) => {
          const { name, since, until } = group;
          const part = by === 'week' ? { since, until } : { [by]: name };
          return (
            <tr key={name}>
              <td>
                <Link href={address('/insights', { ...params, ...part, by: undefined })}>
                  <bdi>{name}</bdi>
                </Link>
              </td>
              {figures.map((figure) => (
                <NumberCell
                  key={figure.name}
                  name={figure.name}
                  href={samplesAddress({ ...whole, ...part }, figure.measures)}
                >
                  {showFigure(figure, group)}
                </NumberCell>
              ))}
            </tr>
          );
        })}
      </Table>
      {hasMore && (
        <footer className="muted">
          These are the {groups.length} busiest. Use the filters to find others.
        </footer>
      )}
    </>
  );
}

export function WaitsTable({ figures, whole }: { figures: Figures; whole: Part }): ReactNode {
  const rows = waitRows(figures);
  if (rows.length === 0) return null;
  const names = ['Waits', 'In all', 'Median', '95% within'];
  return (
    <Card title="What deploys waited for">
      <Table name="figures" columns={['Reason', ...names]}>
        {rows.map(([reason, cells]) => (
          <tr key={reason}>
            <td>{WAIT_NAMES[reason]}</td>
            {names.map((name, index) => (
              <NumberCell key={name} name={name} href={samplesAddress(whole, [reason])}>
                {cells[index]}
              </NumberCell>
            ))}
          </tr>
        ))}
      </Table>
    </Card>
  );
}

function NumberCell({
  name,
  href,
  children,
}: {
  name: string;
  href: string;
  children: ReactNode;
}): ReactNode {
  return (
    <td data-name={name}>
      {children ? <Link href={href}>{children}</Link> : <span className="muted">–</span>}
    </td>
  );
}
