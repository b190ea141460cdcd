import { RefreshCw } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link } from 'wouter';
import type { Stats, StatsGrouping } from '../../client/index.js';
import { FIGURES, showFigure } from '../../wording/stats.js';
import { setParams, useParams } from '../ui/address.js';
import { Notice, Pending } from '../ui/notice.js';
import { Card, PageHeader } from '../ui/page.js';
import { Time } from '../ui/time.js';
import { Breakdown, WaitsTable } from './breakdown.js';
import { Filters } from './filters.js';
import { type Part, samplesAddress, type Selection, useSelection } from './selection.js';
import { useStats } from './stats-query.js';
import './insights.css';

// The library for charts is about as large as the rest of the dashboard.
const Charts = lazy(() => import('./charts.js'));

const GROUPINGS: StatsGrouping[] = ['project', 'environment', 'week'];

export function InsightsPage(): ReactNode {
  const selection = useSelection();
  const weeks = useStats(selection, 'week');
  const total = weeks.data?.total;
  const about = total && (
    <>
      From <Time at={total.since} to="minute" /> to <Time at={total.until} to="minute" />. Tasks and
      rehearsals are not counted.
    </>
  );
  return (
    <>
      <PageHeader title="Insights" about={about}>
        <button onClick={() => void weeks.refetch()}>
          <RefreshCw /> Refresh
        </button>
      </PageHeader>
      <Filters selection={selection} />
      <Pending query={weeks} />
      {weeks.data && (
        <div className="stack" aria-busy={weeks.isPlaceholderData}>
          <Report stats={weeks.data} selection={selection} isOutdated={weeks.isPlaceholderData} />
        </div>
      )}
    </>
  );
}

function Report({
  stats,
  selection,
  isOutdated,
}: {
  stats: Stats;
  selection: Selection;
  isOutdated: boolean;
}): ReactNode {
  const { total, quarantined } = stats;
  const whole = { ...selection, since: total.since, until: total.until };
  const isEmpty = Object.values(FIGURES).every(({ value }) => !value(total));
  return (
    <>
      {quarantined && (
        <Notice tone="warning">
          These figures leave out {quarantined.join(', ')}, whose views are damaged.
        </Notice>
      )}
      {isEmpty ? (
        <p className="card blank">No deploy has ended here in this period.</p>
      ) : (
        <>
          <Headlines stats={stats} whole={whole} />
          <Suspense fallback={<p className="blank loading charts-pending">Loading…</p>}>
            <Charts stats={stats} whole={whole} />
          </Suspense>
          {!isOutdated && <Groups weeks={stats} whole={whole} />}
          <WaitsTable figures={total} whole={whole} />
        </>
      )}
    </>
  );
}

function Headlines({ stats: { total }, whole }: { stats: Stats; whole: Part }): ReactNode {
  return (
    <ul className="headlines" aria-label="Totals">
      {Object.values(FIGURES).map((figure) => (
        <li key={figure.name}>
          <Link className="card" href={samplesAddress(whole, figure.measures)}>
            <span className="muted">{figure.name}</span> <strong>{showFigure(figure, total) ?? '–'}</strong>{' '}
            <span className="muted small">{figure.detail(total)}</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

function Groups({ weeks, whole }: { weeks: Stats; whole: Selection & Part }): ReactNode {
  const asked = useParams().by;
  const isOneProject = whole.project !== undefined && !whole.project.includes('*');
  const by = GROUPINGS.find((each) => each === asked) ?? (isOneProject ? 'environment' : 'project');
  const choices = (
    <select aria-label="Group by" value={by} onChange={(event) => setParams({ by: event.target.value })}>
      {GROUPINGS.map((each) => (
        <option key={each} value={each}>
          By {each}
        </option>
      ))}
    </select>
  );
  return (
    <Card title="Breakdown" actions={choices}>
      {by === 'week' ? <Breakdown stats={weeks} whole={whole} /> : <Places key={by} by={by} whole={whole} />}
    </Card>
  );
}

/** For exactly the period of the totals, so that the rows add up to them. */
function Places({ by, whole }: { by: StatsGrouping; whole: Selection & Part }): ReactNode {
  const places = useStats(whole, by);
  return places.data ? <Breakdown stats={places.data} whole={whole} /> : <Pending query={places} />;
}
