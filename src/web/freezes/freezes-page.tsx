import { useQuery } from '@tanstack/react-query';
import { Snowflake } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Freeze } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { Badge } from '../ui/badge.js';
import { Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { FreezeDialog, LiftDialog } from './freeze-dialogs.js';

export function FreezesPage(): ReactNode {
  const { api, isAdmin } = useSession();
  const [isAdding, setIsAdding] = useState(false);
  const [lifting, setLifting] = useState<string | null>(null);
  const freezes = useQuery({
    queryKey: ['freezes'],
    queryFn: ({ signal }) => api.listFreezes({ signal }),
    meta: { concerns: () => false },
  });

  return (
    <>
      <PageHeader
        title="Freezes"
        about={
          <>
            For a weekly or a future one, use <code>shiplock freeze</code>.
          </>
        }
      >
        {isAdmin && (
          <button className="primary" onClick={() => setIsAdding(true)}>
            <Snowflake /> New freeze
          </button>
        )}
      </PageHeader>
      <Pending query={freezes} />
      {freezes.data?.length === 0 && <p className="card blank">No freeze is in force or planned.</p>}
      {freezes.data?.[0] && (
        <div className="card">
          <Table name="freezes" columns={['Freeze', 'Status', 'Covers', 'When', '']}>
            {freezes.data.map((freeze) => (
              <tr key={freeze.name}>
                <td>
                  {freeze.reason}
                  <div className="muted small">
                    {freeze.name}, set by {freeze.by}
                  </div>
                </td>
                <td>
                  <Badge state={freeze.active ? 'frozen' : 'scheduled'} />
                </td>
                <td>
                  <code>{freeze.project}</code> <span className="muted">in</span>{' '}
                  <code>{freeze.environment}</code>
                </td>
                <td>
                  <Period freeze={freeze} />
                </td>
                <td>
                  {isAdmin && (
                    <button
                      className="small"
                      aria-label={`Lift ${freeze.name}`}
                      onClick={() => setLifting(freeze.name)}
                    >
                      Lift
                    </button>
                  )}
                </td>
              </tr>
            ))}
          </Table>
        </div>
      )}
      {isAdding && <FreezeDialog onClose={() => setIsAdding(false)} />}
      {lifting && <LiftDialog name={lifting} onClose={() => setLifting(null)} />}
    </>
  );
}

function Period({ freeze: { from, until, weekly, setAt } }: { freeze: Freeze }): ReactNode {
  if (weekly) return `Weekly, ${weekly.from} to ${weekly.until} (${weekly.timeZone})`;
  return (
    <>
      <Time at={from ?? setAt} to="minute" /> until {until ? <Time at={until} to="minute" /> : 'lifted'}
    </>
  );
}
