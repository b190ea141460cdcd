import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import type { Deployment } from '../../client/index.js';
import { useNow } from '../live/clock.js';
import { pulseOf } from '../live/pulse.js';
import { deploymentAddress, setParams, timelineAddress } from '../ui/address.js';
import { Badge } from '../ui/badge.js';
import { Notice, Pending } from '../ui/notice.js';
import { OutsideLink } from '../ui/outside-link.js';
import { Card } from '../ui/page.js';
import { Time } from '../ui/time.js';
import { cause, subject, who } from '../ui/words.js';
import { type Joined, useBeginAction } from './actions.js';
import { SignsOfLife } from './holder.js';
import { useProjectQuery } from './project-query.js';

/** One deployment, followed to its end. */
export function DeploymentPanel({
  project,
  id,
  joined,
}: {
  project: string;
  id: string;
  joined: Joined | null;
}): ReactNode {
  const query = useProjectQuery(project, ['deployment', id], (api, options) =>
    api.getDeployment({ project, id }, {}, options),
  );
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    panel.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [joined]);
  return (
    <div ref={panel} tabIndex={-1} className="followed">
      <Pending query={query} />
      {query.data && <Followed deployment={query.data} joined={joined} />}
    </div>
  );
}

function Followed({ deployment, joined }: { deployment: Deployment; joined: Joined | null }): ReactNode {
  const { state } = pulseOf(deployment, useNow());
  const { project, environment, status, requestedAt, requestId, endedAt } = deployment;
  const why = cause(deployment);
  return (
    <Card
      title={`Deployment of ${subject(deployment)} to ${environment}`}
      aside={
        <span role="status">
          <Badge state={state} />
        </span>
      }
      actions={
        <>
          <Link className="button" href={timelineAddress(project, requestedAt, { request: requestId })}>
            See in the timeline
          </Link>
          <button
            className="quiet icon"
            aria-label="Close"
            onClick={() => setParams({ deployment: undefined })}
          >
            <X />
          </button>
        </>
      }
    >
      {joined && <JoinedNotice deployment={deployment} leftOut={joined.leftOut} />}
      <div className="panes">
        <div className="stack tight">
          <Stages deployment={deployment} />
          {status === 'queued' && <p className="muted">It is waiting for its turn.</p>}
          {!endedAt && status !== 'queued' && <SignsOfLife deployment={deployment} />}
          {why && (status === 'failed' ? <pre className="log">{why}</pre> : <p>{why}</p>)}
        </div>
        <Facts deployment={deployment} />
      </div>
    </Card>
  );
}

function JoinedNotice({ deployment, leftOut }: { deployment: Deployment; leftOut?: string }): ReactNode {
  const begin = useBeginAction();
  const { project, environment } = deployment;
  const place = useProjectQuery(project, ['environment', environment], (api, options) =>
    api.getEnvironment(project, environment, {}, options),
  );
  const publishMine = leftOut && place.data && (
    <button onClick={() => begin({ type: 'publish', environment: place.data, version: leftOut })}>
      Publish mine next
    </button>
  );
  return (
    <Notice tone="active" action={publishMine}>
      <strong>{who(deployment)} was already publishing</strong>, so you are following that deployment.
      {leftOut && (
        <>
          {' '}
          Your version, <code>{leftOut}</code>, was not started.
        </>
      )}
    </Notice>
  );
}

function Stages({
  deployment: { requestedAt, claimedAt, startedAt, endedAt },
}: {
  deployment: Deployment;
}): ReactNode {
  const stages = { Requested: requestedAt, Claimed: claimedAt, Started: startedAt, Ended: endedAt };
  return (
    <ol className="stages">
      {Object.entries(stages).map(([stage, at]) => (
        <li key={stage} className={at ? 'reached' : undefined}>
          {stage}
          <span className="muted small">{at ? <Time at={at} /> : endedAt ? 'never' : 'not yet'}</span>
        </li>
      ))}
    </ol>
  );
}

function Facts({ deployment }: { deployment: Deployment }): ReactNode {
  const {
    project,
    id,
    principal,
    source,
    holder,
    fence,
    url,
    runUrl,
    slug,
    override,
    supersededBy,
    metadata,
  } = deployment;
  const facts: Record<string, ReactNode> = {
    Id: <code>{id}</code>,
    Version: deployment.version && <code>{deployment.version}</code>,
    Actor: deployment.actor,
    Token: principal,
    Source: source,
    Holder: holder,
    Fence: fence,
    'Link name': slug,
    URL: url && <OutsideLink url={url} />,
    Run: runUrl && <OutsideLink url={runUrl} />,
    Override: override,
    'Replaced by': supersededBy && (
      <Link href={deploymentAddress(project, supersededBy)}>{supersededBy}</Link>
    ),
    Metadata: metadata && <code>{JSON.stringify(metadata)}</code>,
  };
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([name, fact]) =>
          fact && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{fact}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
