import type { ReactNode } from 'react';
import { holdersOf, useLiveQuery } from '../live/live-query.js';
import { useParams } from '../ui/address.js';
import { type State, STATES } from '../ui/badge.js';
import { Pending, QuarantineNotice } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Search, useEnvironmentFilters } from '../ui/search.js';
import { AttentionList } from './attention-list.js';
import { BusyEnvironments } from './busy-environments.js';
import { FirstDeploy } from './first-deploy.js';
import { IdleEnvironments } from './idle-environments.js';
import { Totals } from './totals.js';

const MOMENTARY: State[] = ['silent', 'stopping', 'unattended', 'backlogged', 'unapproved', 'locked'];
const MOST_BUSY = 500;
const IDLE_PAGE_SIZE = 50;
const ATTENTION_PAGE_SIZE = 8;

export function OverviewPage(): ReactNode {
  const { cursor, attention: attentionCursor } = useParams();
  const { search, destroyed } = useEnvironmentFilters();
  // These states follow from the moment, so the page finds them among all that is in progress.
  const only = MOMENTARY.find((state) => STATES[state][0].toLowerCase() === search?.toLowerCase());

  const overview = useLiveQuery({
    key: ['overview', search, destroyed, cursor, attentionCursor],
    read: async (api, options) => {
      const [attention, busy, idle] = await Promise.all([
        api.listAttention({ search, limit: ATTENTION_PAGE_SIZE, cursor: attentionCursor }, options),
        api.listEnvironments({ search: only ? undefined : search, busy: true, limit: MOST_BUSY }, options),
        api.listEnvironments({ search, busy: false, destroyed, limit: IDLE_PAGE_SIZE, cursor }, options),
      ]);
      const isEmpty =
        !idle.quarantined &&
        busy.items.length + idle.items.length === 0 &&
        (await api.listEnvironments({ search, limit: 1 }, options)).items.length === 0;
      return { attention, busy, idle, isEmpty, search, only };
    },
    concerns: () => true,
    deploymentsIn: ({ busy }) => holdersOf(busy.items),
    keepsPrevious: true,
  });
  const { data } = overview;

  return (
    <>
      <PageHeader title="Overview">
        <Search
          label="Search"
          placeholder="Name, version, person or status"
          resets={['cursor', 'attention']}
        />
      </PageHeader>
      <Pending query={overview} />
      <QuarantineNotice projects={data?.idle.quarantined} />
      {data?.isEmpty &&
        (data.search ? <p className="card blank">Nothing matches “{data.search}”.</p> : <FirstDeploy />)}
      {data && !data.isEmpty && (
        <>
          <Totals busy={data.busy} needingAttention={data.attention.total} />
          <AttentionList page={data.attention} />
          <BusyEnvironments page={data.busy} only={data.only} />
          <IdleEnvironments page={data.idle} />
        </>
      )}
    </>
  );
}
