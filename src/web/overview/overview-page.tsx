import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useSession } from '../session/session.js';
import { useParams } from '../ui/address.js';
import { Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { BusyEnvironments } from './busy-environments.js';
import { FirstDeploy } from './first-deploy.js';
import { IdleEnvironments } from './idle-environments.js';
import { Search } from './search.js';

const MOST_BUSY = 500;
const PAGE_SIZE = 50;

export function OverviewPage(): ReactNode {
  const { api } = useSession();
  const { q = '', cursor } = useParams();
  const parts = q
    .toLowerCase()
    .split(/[\s*]+/)
    .filter(Boolean);
  const project = parts.length > 0 ? `*${parts.join('*')}*` : undefined;

  const overview = useQuery({
    queryKey: ['overview', project, cursor],
    queryFn: async ({ signal }) => {
      const [busy, idle] = await Promise.all([
        api.listEnvironments({ project, busy: true, limit: MOST_BUSY }, { signal }),
        api.listEnvironments({ project, busy: false, limit: PAGE_SIZE, cursor }, { signal }),
      ]);
      return { busy, idle, project };
    },
    placeholderData: keepPreviousData,
    meta: { concerns: (name) => parts.every((part) => name.includes(part)) },
  });
  const { data } = overview;
  const isEmpty = data?.busy.items.length === 0 && data.idle.items.length === 0 && !cursor;

  return (
    <>
      <PageHeader title="Overview">
        <Search />
      </PageHeader>
      <Pending query={overview} />
      {isEmpty && (data.project ? <p className="card blank">No project matches “{q}”.</p> : <FirstDeploy />)}
      {data && !isEmpty && (
        <>
          <BusyEnvironments page={data.busy} />
          <IdleEnvironments page={data.idle} />
        </>
      )}
    </>
  );
}
