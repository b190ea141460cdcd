import { Snowflake } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Freeze } from '../../client/index.js';
import { longestPause } from '../../wording/recovery.js';
import { useLiveQuery } from '../live/live-query.js';
import { FreezeNotice } from '../project/freeze-notice.js';
import { useSession } from '../session/session.js';
import { Badge } from '../ui/badge.js';
import { Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { FreezeDialog } from './freeze-dialog.js';
import { Coverage, Period } from './freeze-facts.js';
import { useFreezes } from './freezes-query.js';
import { LiftDialog } from './lift-dialog.js';

export function FreezesPage(): ReactNode {
  const { mayDeploy } = useSession();
  const [isAdding, setIsAdding] = useState(false);
  const [lifting, setLifting] = useState<Freeze | null>(null);
  const freezes = useFreezes();
  const pause = useLiveQuery({
    key: ['pause'],
    read: async (api, options) => longestPause((await api.listEnvironments({}, options)).items) ?? null,
    concerns: () => false,
  }).data;

  return (
    <>
      <PageHeader title="Freezes" about="A freeze refuses new deploys: now, for a period, or every week.">
        {mayDeploy && (
          <button className="primary" onClick={() => setIsAdding(true)}>
            <Snowflake /> New freeze
          </button>
        )}
      </PageHeader>
      {pause && <FreezeNotice freeze={pause} />}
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
                  <Coverage covered={freeze} />
                </td>
                <td>
                  <Period freeze={freeze} />
                </td>
                <td>
                  {freeze.mayLift && (
                    <button
                      className="small"
                      aria-label={`Lift ${freeze.name}`}
                      onClick={() => setLifting(freeze)}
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
      {lifting && <LiftDialog freeze={lifting} onClose={() => setLifting(null)} />}
    </>
  );
}
