import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Pause, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { AuditItem, AuditQuery, EventType } from '../../client/index.js';
import { tellingFacts } from '../../history/audit-rows.js';
import { useSession } from '../session/session.js';
import { deploymentAddress, projectAddress, setParams, useParams } from '../ui/address.js';
import { Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Pager, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { TIME_ZONE } from '../ui/words.js';
import { DownloadButton } from './download.js';
import { EVENTS, signer } from './event-words.js';
import { ExplainDialog } from './explain-dialog.js';
import { Filters } from './filters.js';

export function AuditPage(): ReactNode {
  const { api } = useSession();
  const { project, environment, type, actor, requestId, since, until, cursor, explain } = useParams();
  const filters: AuditQuery = {
    project,
    environment,
    actor,
    requestId,
    since,
    until,
    type: type ? [type as EventType] : undefined,
  };
  const [isPaused, setIsPaused] = useState(false);
  const audit = useQuery({
    queryKey: ['audit', filters, cursor],
    queryFn: ({ signal }) => api.listAudit({ ...filters, cursor }, { signal }),
    placeholderData: keepPreviousData,
    // Only the first page can gain events.
    meta:
      isPaused || cursor
        ? {}
        : { concerns: (name) => !project || project.includes('*') || name === project.toLowerCase() },
  });

  return (
    <>
      <PageHeader
        title="Audit"
        about={`Every request and decision, newest first. Times are in ${TIME_ZONE}.`}
      >
        {!cursor && (
          <button
            onClick={() => {
              setIsPaused(!isPaused);
              if (isPaused) void audit.refetch();
            }}
          >
            {isPaused ? <Play /> : <Pause />} {isPaused ? 'Resume' : 'Pause'}
          </button>
        )}
        <DownloadButton filters={filters} />
      </PageHeader>
      <Filters />
      <Pending query={audit} />
      {audit.data?.items.length === 0 && <p className="card blank">No events match.</p>}
      {audit.data?.items[0] && (
        <div className="card">
          <Table name="audit" columns={['Time', 'Event', 'Environment', 'Actor (token)', 'Details', '']}>
            {audit.data.items.map((item) => (
              <Row key={item.id} item={item} />
            ))}
          </Table>
          <Pager next={audit.data.next} />
        </div>
      )}
      {explain && <ExplainDialog requestId={explain} onClose={() => setParams({ explain: undefined })} />}
    </>
  );
}

function Row({ item }: { item: AuditItem }): ReactNode {
  const { type, at, project, environment, deploymentId, requestId } = item;
  const [label, tone] = EVENTS[type];
  const facts = tellingFacts(item);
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
      <td className="clip place">
        {project && <Link href={projectAddress(project)}>{project}</Link>}{' '}
        {environment && <span className="muted">{environment}</span>}
      </td>
      <td className="clip muted">{signer(item)}</td>
      <td className="clip" title={facts.map((fact) => fact.join(': ')).join('\n')}>
        {facts.map(([name, value]) => (
          <span key={name} className="fact">
            <span className="muted">{name}</span> {value}{' '}
          </span>
        ))}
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
