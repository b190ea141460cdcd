import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Download, Pause, Play } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Link } from 'wouter';
import type { AuditItem } from '../../client/index.js';
import { keyFacts } from '../../wording/audit-rows.js';
import { attributionOf, who } from '../../wording/index.js';
import { useSession } from '../session/session.js';
import { deploymentAddress, projectAddress, setParams, useParams } from '../ui/address.js';
import { hasEdits } from '../ui/form.js';
import { Pending, QuarantineNotice } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Pager, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { TIME_ZONE } from '../ui/words.js';
import { DownloadDialog } from './download.js';
import { EVENTS } from './event-words.js';
import { ExplainDialog } from './explain-dialog.js';
import { Filters, useFilters } from './filters.js';

export function AuditPage(): ReactNode {
  const { api } = useSession();
  const { cursor, explain } = useParams();
  const filters = useFilters();
  const { project } = filters;
  const form = useRef<HTMLFormElement>(null);
  const [isDownloading, setIsDownloading] = useState(false);
  // A pause belongs to the list that was showing. Other filters or another page end it.
  const list = JSON.stringify([filters, cursor]);
  const [pausedList, setPausedList] = useState<string | null>(null);
  const isPaused = pausedList === list;
  if (pausedList !== null && !isPaused) setPausedList(null);

  const audit = useQuery({
    queryKey: ['audit', list],
    queryFn: ({ signal }) => api.listAudit({ ...filters, cursor }, { signal }),
    placeholderData: keepPreviousData,
    // Only the first page can gain events.
    meta:
      isPaused || cursor
        ? {}
        : { concerns: (name) => !project || project.includes('*') || name === project.toLowerCase() },
  });
  const openDownload = (): void => {
    // Filters that were typed but not applied count, and the list shows them too.
    if (form.current && hasEdits(form.current)) form.current.requestSubmit();
    setIsDownloading(true);
  };

  return (
    <>
      <PageHeader
        title="Audit"
        about={`Every request and decision, newest first. Times are in ${TIME_ZONE}.`}
      >
        {!cursor && (
          <button
            onClick={() => {
              setPausedList(isPaused ? null : list);
              if (isPaused) void audit.refetch();
            }}
          >
            {isPaused ? <Play /> : <Pause />} {isPaused ? 'Resume' : 'Pause'}
          </button>
        )}
        <button onClick={openDownload}>
          <Download /> Download
        </button>
      </PageHeader>
      <Filters ref={form} />
      <Pending query={audit} />
      <QuarantineNotice projects={audit.data?.quarantined} />
      {audit.data?.items.length === 0 && (
        <p className="card blank">
          No events match.
          {filters.by && ' “Actor or token” needs one whole name, with the same upper and lower case.'}
        </p>
      )}
      {audit.data?.items[0] && (
        <div className="card">
          <Table name="audit" columns={['Time', 'Event', 'Environment', 'By', 'Details', '']}>
            {audit.data.items.map((item) => (
              <Row key={item.id} item={item} />
            ))}
          </Table>
          <Pager next={audit.data.next} />
        </div>
      )}
      {isDownloading && (
        <DownloadDialog
          filters={filters}
          quarantined={audit.data?.quarantined}
          last={isPaused ? audit.data?.items[0] : undefined}
          onClose={() => setIsDownloading(false)}
        />
      )}
      {explain && <ExplainDialog requestId={explain} onClose={() => setParams({ explain: undefined })} />}
    </>
  );
}

/** Who acted. A click on a name lists all that it did. */
function ActorLinks({ item }: { item: AuditItem }): ReactNode {
  const { actor, principal, actorPrincipal } = item;
  const link = (by: string, text: string): ReactNode => (
    <button className="link" onClick={() => setParams({ by, cursor: undefined })}>
      <bdi>{text}</bdi>
    </button>
  );
  if (!actor) return link(principal, principal);
  return (
    <>
      {actorPrincipal && <>{link(principal, principal)} for </>}
      {link(actor, who(attributionOf(item)))}
    </>
  );
}

function Row({ item }: { item: AuditItem }): ReactNode {
  const { type, at, project, environment, deploymentId, requestId } = item;
  const [label, tone] = EVENTS[type];
  const facts = keyFacts(item);
  return (
    <tr>
      <td className="muted">
        <Time at={at} to="exact" />
      </td>
      <td>
        <span className={`event ${tone}`} title={type}>
          {label}
        </span>
      </td>
      <td className="place">
        {project && <Link href={projectAddress(project)}>{project}</Link>}
        {environment && (
          <>
            {' '}
            <bdi className="muted">{environment}</bdi>
          </>
        )}
      </td>
      <td className="muted">
        <ActorLinks item={item} />
      </td>
      <td title={facts.map((fact) => fact.join(': ')).join('\n')}>
        {/* An error may be a whole log, which the deployment's page shows. */}
        <div className={'error' in item.data ? 'clamp' : undefined}>
          {facts.map(([name, value]) => (
            <span key={name} className="fact">
              <span className="muted">{name}</span> {value}{' '}
            </span>
          ))}
        </div>
      </td>
      <td>
        {type === 'PublishRejected' && (
          <button className="small" onClick={() => setParams({ explain: requestId })}>
            Explain
          </button>
        )}
        {project && deploymentId && (
          <Link
            className="small muted"
            href={deploymentAddress(project, deploymentId)}
            title={`Deployment ${deploymentId}`}
          >
            <code>…{deploymentId.slice(-6)}</code>
          </Link>
        )}
      </td>
    </tr>
  );
}
