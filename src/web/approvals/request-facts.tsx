import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Deployment, PendingApproval, Review } from '../../client/index.js';
import { missingApprovals, who } from '../../wording/index.js';
import { deploymentAddress } from '../ui/address.js';
import { Badge } from '../ui/badge.js';
import { Difference } from '../ui/difference.js';
import { Facts } from '../ui/facts.js';
import { Notice } from '../ui/notice.js';
import { OutsideLink } from '../ui/outside-link.js';
import { Ago, Time } from '../ui/time.js';
import { versionOf } from '../ui/words.js';

type Live = Pick<PendingApproval, 'live' | 'liveUncertain'>;

function fieldsOf(deployment: Deployment | null): Record<string, unknown> {
  const metadata = Object.entries(deployment?.metadata ?? {}).map(
    ([name, value]) => [`metadata.${name}`, value] as const,
  );
  return { version: deployment?.version, ...Object.fromEntries(metadata) };
}

/** What a deploy of `requested` would change in an environment. */
export function VersionChange({
  requested,
  live,
  liveUncertain,
}: Live & { requested: Deployment }): ReactNode {
  return (
    <>
      <Difference
        label="What would change"
        headings={[liveUncertain ? 'Last deployed' : 'Live', 'Requested']}
        before={fieldsOf(live)}
        after={fieldsOf(requested)}
      />
      {liveUncertain && <Notice tone="warning">What is live is uncertain, and may differ from this.</Notice>}
    </>
  );
}

export function RequestedChange({ pending }: { pending: PendingApproval }): ReactNode {
  const { deployment, live } = pending;
  const { kind, version, metadata } = deployment;
  if (kind === 'deploy')
    return (
      <div className="stack tight">
        {!version && <Notice tone="warning">The request names no version.</Notice>}
        <VersionChange {...pending} requested={deployment} />
      </div>
    );
  const facts = {
    Live: live ? <code>{versionOf(live)}</code> : 'Nothing',
    Version: version && <code>{version}</code>,
    Metadata: metadata && <code>{JSON.stringify(metadata)}</code>,
  };
  return (
    <div className="stack tight">
      {kind === 'destroy' ? (
        <Notice tone="warning">This destroys the environment.</Notice>
      ) : (
        <p>This is a task. It leaves the live version as it is.</p>
      )}
      <Facts facts={facts} />
    </div>
  );
}

export function Reviews({ reviews }: { reviews: readonly Review[] }): ReactNode {
  return reviews.map(({ person, reason, at }) => (
    <p key={person}>
      <bdi>{person}</bdi>{' '}
      <span className="muted">
        <Ago at={at} />
      </span>
      {reason && <>: “{reason}”</>}
    </p>
  ));
}

function PriorEnvironment({ prior }: { prior: PendingApproval['after'][number] }): ReactNode {
  const { success, isLeftBehind, live, liveUncertain } = prior;
  return (
    <>
      {isLeftBehind && <Badge state="failed">Rolled back</Badge>}{' '}
      {success?.endedAt ? (
        <Link href={deploymentAddress(success.project, success.id)}>
          It succeeded <Ago at={success.endedAt} />.
        </Link>
      ) : (
        'No success of it is known.'
      )}{' '}
      {liveUncertain ? (
        <strong>What is live there is uncertain.</strong>
      ) : live ? (
        <>
          <code>{versionOf(live)}</code> is live there.
        </>
      ) : (
        'Nothing is live there.'
      )}
    </>
  );
}

/** Who asked, how the version did elsewhere, and whose approval it has and lacks. */
export function RequestFacts({ pending: { deployment, after } }: { pending: PendingApproval }): ReactNode {
  const { approval, person, verified, promotedFrom, runUrl, requestedAt, onConflict } = deployment;
  const priors = after.map(
    (prior) => [`In ${prior.environment}`, <PriorEnvironment key="prior" prior={prior} />] as const,
  );
  const facts = {
    'Asked by': (
      <>
        <bdi>{who(deployment)}</bdi>{' '}
        <span className="muted">
          <Ago at={requestedAt} />
        </span>
      </>
    ),
    Person: person,
    Repository: verified?.repository,
    Ref: verified?.ref,
    Run: runUrl && <OutsideLink url={runUrl} />,
    'Why rolled back': deployment.rollbackReason,
    'Promoted from': promotedFrom?.environment,
    ...Object.fromEntries(priors),
    'If approved': onConflict === 'cancel' && 'It asks a running deploy to stop.',
    'Approved by': approval?.approvedBy[0] && <Reviews reviews={approval.approvedBy} />,
    'Waits for': approval && missingApprovals(approval),
    Expires: approval && <Time at={approval.expiresAt} to="minute" />,
  };
  return <Facts facts={facts} />;
}
