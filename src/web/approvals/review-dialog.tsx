import { type ReactNode, useState } from 'react';
import { type Deployment, LIMITS, type PendingApproval } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Badge } from '../ui/badge.js';
import { Field, ReasonField } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { cause, subject } from '../ui/words.js';
import { awaitsApproval, useApprovalRequest } from './approvals-query.js';
import { RequestedChange, RequestFacts } from './request-facts.js';
import type { ReviewAction } from './request.js';

/** What a judgement rests on. A request itself never changes, but the environments around it do. */
function basisOf({ live, liveUncertain, after }: PendingApproval): string {
  const priors = after.map((prior) => [prior.live?.id, prior.liveUncertain, prior.isLeftBehind]);
  return JSON.stringify([live?.id, liveUncertain, priors]);
}

function Outcome({ headline, deployment }: { headline: string; deployment: Deployment }): ReactNode {
  const { status, approval } = deployment;
  const approvers = approval?.approvedBy.map(({ person }) => person).join(' and ');
  return (
    <div className="stack tight">
      <strong>{headline}</strong>
      <p className="clamp">
        <Badge state={status} /> {cause(deployment) ?? (approvers && `Approved by ${approvers}.`)}
      </p>
    </div>
  );
}

interface Props extends ReviewAction {
  readonly onReviewed?: (deployment: Deployment) => void;
  readonly onClose: () => void;
}

export function ReviewDialog({ type, pending: opened, onReviewed, onClose }: Props): ReactNode {
  const { api } = useSession();
  const { deployment } = opened;
  const isApproving = type === 'approve';
  const latest = useApprovalRequest(deployment).data ?? opened;
  const pending = 'settled' in latest ? opened : latest;
  const settled = 'settled' in latest && !awaitsApproval(latest.settled) ? latest.settled : undefined;
  const [seen, setSeen] = useState(basisOf(opened));
  const hasChanged = isApproving && !settled && seen !== basisOf(pending);
  const isBarred = !(isApproving ? pending.mayApprove : pending.mayDecline);
  // What others have approved meanwhile can still be declined, until it starts.
  const isOver = settled && (isApproving || Boolean(settled.startedAt ?? settled.endedAt));

  const review = async ({ reason }: Params): Promise<ActionResult> => {
    const answer = await api[type](deployment, { reason });
    const report = (headline: string): ActionResult => ({
      report: <Outcome headline={headline} deployment={answer} />,
    });
    if (answer.tooLate) return report('Too late: your answer was not recorded.');
    if (isApproving && answer.endedAt && !answer.startedAt)
      return report('You approved it, but it will not run.');
    onReviewed?.(answer);
    return 'done';
  };

  const verb = isApproving ? 'Approve' : 'Decline';
  return (
    <ActionDialog
      title={`${verb} ${subject(deployment)} for ${deployment.project} in ${deployment.environment}`}
      verb={verb}
      risky={!isApproving}
      disabled={isOver || hasChanged || isBarred}
      act={review}
      onClose={onClose}
      warning={
        settled ? (
          <Notice tone="warning">
            <Outcome headline="This request is not waiting for approval any more." deployment={settled} />
          </Notice>
        ) : isBarred ? (
          <Notice tone="warning">{pending.whyNot}</Notice>
        ) : (
          hasChanged && (
            <Notice
              tone="warning"
              action={
                <button type="button" onClick={() => setSeen(basisOf(pending))}>
                  I have read it again
                </button>
              }
            >
              An environment has changed since you opened this. Read the request again.
            </Notice>
          )
        )
      }
    >
      {isApproving ? (
        <Field label="Reason" hint="Optional. It goes in the audit log.">
          <input name="reason" maxLength={LIMITS.reasonLength} autoComplete="off" />
        </Field>
      ) : (
        <ReasonField />
      )}
      <div className="wide stack">
        <RequestedChange pending={pending} />
        <RequestFacts pending={pending} />
      </div>
    </ActionDialog>
  );
}
