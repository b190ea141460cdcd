import type { ReactNode } from 'react';
import { type Deployment, type DeploymentStatus, hasCode, type Kind, LIMITS } from '../../client/index.js';
import { duration, who } from '../../wording/index.js';
import { useNow } from '../live/clock.js';
import { livenessOf } from '../live/liveness.js';
import { setParams, useParams } from '../ui/address.js';
import { Badge, STATES } from '../ui/badge.js';
import { onSubmit } from '../ui/form.js';
import { Pending } from '../ui/notice.js';
import { Card } from '../ui/page.js';
import { Pager, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { cause, waitingNote } from '../ui/words.js';
import { DeploymentLink } from './holder.js';
import { useProjectQuery } from './project-query.js';

const PAGE_SIZE = 25;
const ENDINGS: DeploymentStatus[] = ['succeeded', 'failed', 'abandoned', 'cancelled', 'superseded'];
const KINDS: Record<Kind, string> = { deploy: 'Deploys', task: 'Tasks', destroy: 'Destroys' };

export function History({ project }: { project: string }): ReactNode {
  const { environment, cursor, version, status: asked, kind: askedKind } = useParams();
  const kind = (Object.keys(KINDS) as Kind[]).find((each) => each === askedKind);
  const status = ENDINGS.find((ending) => ending === asked);
  const query = { project, environment, cursor, version, kind, status: status && [status], limit: PAGE_SIZE };
  const history = useProjectQuery(project, {
    key: ['history', query],
    read: (api, options) => api.listDeployments(query, options),
    deploymentsIn: ({ items }) => items,
  });
  // The environments above give the same error.
  if (hasCode(history.error, 'invalid_request') && !cursor && !version) return null;

  const filters = (
    <>
      <form onSubmit={onSubmit((fields) => setParams({ ...fields, cursor: undefined }))}>
        <input
          key={version}
          type="search"
          name="version"
          aria-label="Find in the history"
          placeholder="Exact version"
          defaultValue={version}
          maxLength={LIMITS.labelLength}
          autoCapitalize="off"
          onChange={({ target }) => target.value === '' && version && target.form?.requestSubmit()}
        />
      </form>
      <select
        aria-label="Kind"
        value={kind ?? ''}
        onChange={(event) => setParams({ kind: event.target.value, cursor: undefined })}
      >
        <option value="">Any kind</option>
        {Object.entries(KINDS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <select
        aria-label="Status"
        value={status ?? ''}
        onChange={(event) => setParams({ status: event.target.value, cursor: undefined })}
      >
        <option value="">Any status</option>
        {ENDINGS.map((ending) => (
          <option key={ending} value={ending}>
            {STATES[ending][0]}
          </option>
        ))}
      </select>
    </>
  );
  return (
    <Card title="History" actions={filters}>
      <Pending query={history} />
      {history.data?.items.length === 0 && <p className="blank">No deployments.</p>}
      {history.data?.items[0] && (
        <Table
          name="history"
          columns={['Version', 'Status', 'Environment', 'By', 'Requested', 'Took', 'Note']}
        >
          {history.data.items.map((deployment) => (
            <Row key={deployment.id} deployment={deployment} />
          ))}
        </Table>
      )}
      <Pager next={history.data?.next ?? null} />
    </Card>
  );
}

function Row({ deployment }: { deployment: Deployment }): ReactNode {
  const { state, progress } = livenessOf(deployment, useNow());
  const { environment, requestedAt, startedAt, endedAt } = deployment;
  const note = endedAt ? cause(deployment) : (progress ?? waitingNote(deployment));
  return (
    <tr>
      <td>
        <DeploymentLink deployment={deployment} />
      </td>
      <td>
        <Badge state={state} />
      </td>
      <td>{environment}</td>
      <td className="muted">{who(deployment)}</td>
      <td className="muted">
        <Time at={requestedAt} />
      </td>
      <td className="muted">
        {startedAt && endedAt && duration(Date.parse(endedAt) - Date.parse(startedAt))}
      </td>
      <td className="muted" title={note ?? undefined}>
        {note && <div className="clamp">{note}</div>}
      </td>
    </tr>
  );
}
