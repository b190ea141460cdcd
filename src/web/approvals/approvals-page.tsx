import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Deployment } from '../../client/index.js';
import { deploymentAddress, useParams } from '../ui/address.js';
import { Notice, Pending, QuarantineNotice } from '../ui/notice.js';
import { Card, PageHeader } from '../ui/page.js';
import { Pager } from '../ui/table.js';
import { subject } from '../ui/words.js';
import { useApprovals } from './approvals-query.js';
import { ApprovalRequest, type ReviewAction } from './request.js';
import { ReviewDialog } from './review-dialog.js';

const titleOf = (deployment: Deployment): string =>
  `${subject(deployment)} for ${deployment.project} in ${deployment.environment}`;

function Open({ deployment: { project, id } }: { deployment: Deployment }): ReactNode {
  return (
    <Link className="button" href={deploymentAddress(project, id)}>
      Open the deployment
    </Link>
  );
}

export function ApprovalsPage(): ReactNode {
  const approvals = useApprovals(useParams().cursor);
  const [action, setAction] = useState<ReviewAction | null>(null);
  const [reviewed, setReviewed] = useState<Deployment | null>(null);
  const { items, next = null, quarantined } = approvals.data ?? {};

  return (
    <>
      <PageHeader title="Approvals" about="The requests that wait for a person, the oldest first." />
      {reviewed && (
        <Notice tone="ok" action={<Open deployment={reviewed} />}>
          You {reviewed.approval?.declinedBy ? 'declined' : 'approved'} {titleOf(reviewed)}.
        </Notice>
      )}
      <Pending query={approvals} />
      <QuarantineNotice projects={quarantined} />
      {items?.length === 0 && <p className="card blank">Nothing is waiting for approval.</p>}
      {items?.map((pending) => (
        <Card
          key={pending.deployment.id}
          title={titleOf(pending.deployment)}
          actions={<Open deployment={pending.deployment} />}
        >
          <ApprovalRequest pending={pending} begin={setAction} />
        </Card>
      ))}
      <Pager next={next} />
      {action && <ReviewDialog {...action} onReviewed={setReviewed} onClose={() => setAction(null)} />}
    </>
  );
}
