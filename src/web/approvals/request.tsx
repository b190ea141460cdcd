import { Check, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Deployment, PendingApproval } from '../../client/index.js';
import { Pending } from '../ui/notice.js';
import { useApprovalRequest } from './approvals-query.js';
import { RequestedChange, RequestFacts } from './request-facts.js';

/** A request as it was when its dialog opened, and what the reader wants to do with it. */
export interface ReviewAction {
  readonly type: 'approve' | 'decline';
  readonly pending: PendingApproval;
}

type Begin = (action: ReviewAction) => void;

/** All that an approver needs, and the buttons that the server allows. It goes inside a card. */
export function ApprovalRequest({ pending, begin }: { pending: PendingApproval; begin: Begin }): ReactNode {
  const { mayApprove, mayDecline, whyNot } = pending;
  return (
    <>
      <div className="panes">
        <RequestedChange pending={pending} />
        <RequestFacts pending={pending} />
      </div>
      <footer className="actions">
        {whyNot && <span className="muted grow">{whyNot}</span>}
        {mayDecline && (
          <button onClick={() => begin({ type: 'decline', pending })}>
            <X /> Decline
          </button>
        )}
        {mayApprove && (
          <button className="primary" onClick={() => begin({ type: 'approve', pending })}>
            <Check /> Approve
          </button>
        )}
      </footer>
    </>
  );
}

/** Links in webhooks and in the CLI's output lead to a deployment, so an approver must be able to act there. */
export function ApprovalOf({ deployment, begin }: { deployment: Deployment; begin: Begin }): ReactNode {
  const query = useApprovalRequest(deployment);
  if (!query.data) return <Pending query={query} />;
  if ('settled' in query.data) return null;
  return <ApprovalRequest pending={query.data} begin={begin} />;
}
