import type { ReactNode } from 'react';
import type { CallOptions, Environment, EnvironmentsQuery, Page, Shiplock } from '../../client/index.js';
import { holdersOf } from '../live/live-query.js';
import { useParams } from '../ui/address.js';
import { Pending } from '../ui/notice.js';
import { DestroyedSwitch, Search, useEnvironmentFilters } from '../ui/search.js';
import { Pager } from '../ui/table.js';
import { EnvironmentCard } from './environment-card.js';
import { useProjectQuery } from './project-query.js';

const PAGE_SIZE = 8;
/** It comes first, however many previews sort before it. */
const MAIN = 'production';

interface Listing extends Page<Environment> {
  /** Whether the project has more than this page shows. */
  readonly hasOthers: boolean;
}

async function readListing(
  api: Shiplock,
  query: EnvironmentsQuery & { project: string },
  options: CallOptions,
): Promise<Listing> {
  const { project, environment, search, destroyed, cursor } = query;
  // An environment exists from its first use, which may well be made here.
  const only = async (name: string): Promise<Listing> => ({
    items: [await api.getEnvironment(project, name, {}, options)],
    next: null,
    hasOthers: false,
  });
  if (environment && !environment.includes('*')) return only(environment);

  const list = (more: EnvironmentsQuery): Promise<Page<Environment>> =>
    api.listEnvironments({ project, environment, ...more }, options);
  const [page, main, gone] = await Promise.all([
    list({ search, destroyed, cursor, limit: PAGE_SIZE }),
    cursor || environment ? undefined : list({ search, destroyed, environment: MAIN }),
    list({ destroyed: true, limit: 1 }),
  ]);
  const items = [
    ...(main?.items ?? []),
    ...page.items.filter((each) => environment || each.environment !== MAIN),
  ];
  const hasOthers = Boolean(search || cursor || page.next || gone.items[0]);
  return items.length > 0 || hasOthers || environment ? { items, next: page.next, hasOthers } : only(MAIN);
}

export function Environments({ project }: { project: string }): ReactNode {
  const { environment, environments: cursor } = useParams();
  const query = { project, environment, cursor, ...useEnvironmentFilters() };
  const listing = useProjectQuery(project, {
    key: ['environments', query],
    read: (api, options) => readListing(api, query, options),
    deploymentsIn: ({ items }) => holdersOf(items),
    keepsPrevious: true,
  });
  if (!listing.data) return <Pending query={listing} />;
  const { items, next, hasOthers } = listing.data;
  return (
    <div className="stack">
      {(hasOthers || items.length > 3) && (
        <div className="actions">
          <Search
            label="Search environments"
            placeholder="Environment, version or person"
            resets={['environments']}
          />
          <DestroyedSwitch pager="environments" />
        </div>
      )}
      {items.length === 0 && <p className="card blank">No environment to show.</p>}
      {items.map((each) => (
        <EnvironmentCard key={each.environment} environment={each} />
      ))}
      <Pager name="environments" next={next} />
    </div>
  );
}
