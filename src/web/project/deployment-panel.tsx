import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import type { Deployment } from '../../client/index.js';
import { who } from '../../wording/index.js';
import { awaitsApproval } from '../approvals/approvals-query.js';
import { ApprovalOf } from '../approvals/request.js';
import { useNow } from '../live/clock.js';
import { livenessOf } from '../live/liveness.js';
import { DeploymentLog } from '../logs/deployment-log.js';
import { deploymentAddress, setParams, timelineAddress } from '../ui/address.js';
import { Badge } from '../ui/badge.js';
import { Facts } from '../ui/facts.js';
import { Notice, Pending } from '../ui/notice.js';
import { OutsideLink } from '../ui/outside-link.js';
import { Card } from '../ui/page.js';
import { Time } from '../ui/time.js';
import { cause, subject, waitingNote, wasReleased } from '../ui/words.js';
import { type Joined, useBeginAction } from './actions.js';
import { HoldNotice, LockWait, policyFacts } from './deployment-notes.js';
import { SignsOfLife } from './holder.js';
import { useEnvironment, useProjectQuery } from './project-query.js';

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
  const query = useProjectQuery(project, {
    key: ['deployment', id],
    read: (api, options) => api.getDeployment({ project, id }, {}, options),
    deploymentsIn: (deployment) => [deployment],
  });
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
  const { state } = livenessOf(deployment, useNow());
  const { project, environment, status, requestedAt, requestId, endedAt } = deployment;
  const why = cause(deployment);
  const begin = useBeginAction();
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
      {joined && <JoinedNotice deployment={deployment} joined={joined} />}
      {endedAt && status !== 'succeeded' && <HoldNotice deployment={deployment} />}
      {awaitsApproval(deployment) && <ApprovalOf deployment={deployment} begin={begin} />}
      <div className="panes">
        <div className="stack tight">
          <Stages deployment={deployment} />
          {status === 'queued' && <p className="muted">{waitingNote(deployment)}</p>}
          {deployment.waitingFor === 'lock' && <LockWait deployment={deployment} />}
          {!endedAt && status !== 'queued' && <SignsOfLife deployment={deployment} />}
          {why && (status === 'failed' ? <pre className="log">{why}</pre> : <p>{why}</p>)}
        </div>
        <Details deployment={deployment} />
      </div>
      <DeploymentLog deployment={deployment} />
    </Card>
  );
}

function JoinedNotice({ deployment, joined }: { deployment: Deployment; joined: Joined }): ReactNode {
  const begin = useBeginAction();
  const environment = useEnvironment(deployment.project, deployment.environment).data;
  const { sameVersion, version } = joined;
  if (sameVersion)
    return (
      <Notice tone="active">
        <strong>{who(deployment)} was already publishing</strong> this version, so you are following that
        deployment.
      </Notice>
    );
  const publishMine = environment && (
    <button onClick={() => begin({ type: 'publish', environment, version: version ?? '' })}>
      Publish mine next
    </button>
  );
  return (
    <Notice tone="warning" action={publishMine}>
      <strong>
        {version ? (
          <>
            Your version, <code>{version}</code>, was not started.
          </>
        ) : (
          'Your publish was not started.'
        )}
      </strong>{' '}
      You are following <code>{subject(deployment)}</code> by {who(deployment)}, which was in its way.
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

function Details({ deployment }: { deployment: Deployment }): ReactNode {
  const { project, id, version, sequence, counter, url, runUrl, supersededBy, metadata, stoppedBy } =
    deployment;
  const facts = {
    Id: <code>{id}</code>,
    Version: version && <code>{version}</code>,
    'Previous version': deployment.previousVersion && <code>{deployment.previousVersion}</code>,
    Sequence: sequence !== null && `${sequence}${counter ? ` of ${counter}` : ''}`,
    Actor: deployment.actor && who(deployment),
    Token: deployment.principal,
    Repository: deployment.verified?.repository,
    Ref: deployment.verified?.ref,
    Source: deployment.source,
    Holder: deployment.holder,
    Fence: deployment.fence,
    'Link name': deployment.slug,
    URL: url && <OutsideLink url={url} />,
    Run: runUrl && <OutsideLink url={runUrl} />,
    'Why rolled back': deployment.rollbackReason,
    [wasReleased(deployment) ? 'Released by' : 'Cancel asked by']:
      !deployment.denial && stoppedBy && `${stoppedBy.principal}: ${stoppedBy.reason}`,
    ...policyFacts(deployment),
    Override: deployment.override,
    'Replaced by': supersededBy && (
      <Link href={deploymentAddress(project, supersededBy)}>{supersededBy}</Link>
    ),
    Metadata: metadata && <code>{JSON.stringify(metadata)}</code>,
  };
  return <Facts facts={facts} />;
}
