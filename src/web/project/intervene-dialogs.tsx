import type { ReactNode } from 'react';
import { type ActiveFreeze, type Deployment, hasCode } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Badge } from '../ui/badge.js';
import { ReasonField } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { cause, subject } from '../ui/words.js';

function tooLate(deployment: Deployment, verb: 'cancelled' | 'released'): ActionResult {
  const report = (
    <div className="stack tight">
      <p>
        <strong>Too late: nothing was {verb}.</strong> <code>{subject(deployment)}</code> had already ended.
      </p>
      <p className="clamp">
        <Badge state={deployment.status} /> {cause(deployment)}
      </p>
    </div>
  );
  return { report };
}

export function CancelDialog({
  deployment,
  onClose,
}: {
  deployment: Deployment;
  onClose: () => void;
}): ReactNode {
  const { api } = useSession();
  const cancel = async ({ reason = '' }: Params): Promise<ActionResult> => {
    const answer = await api.cancel(deployment, { reason });
    return answer.tooLate ? tooLate(answer, 'cancelled') : 'done';
  };
  return (
    <ActionDialog
      title={`Cancel ${subject(deployment)}`}
      verb="Cancel the deployment"
      risky
      act={cancel}
      onClose={onClose}
    >
      <p>
        {deployment.status === 'running'
          ? 'Its holder is asked to stop, and keeps the environment until it has.'
          : 'No one is running it yet, so it ends at once.'}
      </p>
      <ReasonField />
    </ActionDialog>
  );
}

interface ReleaseProps {
  readonly project: string;
  readonly id: string;
  /** Absent for the hold of a deployment that is already abandoned. */
  readonly holder?: Deployment;
  readonly hold?: ActiveFreeze;
  readonly onClose: () => void;
}

export function ReleaseDialog({ project, id, holder, hold, onClose }: ReleaseProps): ReactNode {
  const { api } = useSession();
  const release = async ({ reason = '' }: Params): Promise<ActionResult> => {
    try {
      const answer = await api.forceRelease({ project, id }, { reason });
      return answer.tooLate ? tooLate(answer, 'released') : 'done';
    } catch (error) {
      if (hasCode(error, 'claim_lost') && error.problem?.deployment)
        return tooLate(error.problem.deployment, 'released');
      throw error;
    }
  };
  return (
    <ActionDialog
      title={`Force-release ${holder ? subject(holder) : 'the hold'}`}
      verb="Force-release"
      risky
      act={release}
      onClose={onClose}
    >
      {hold && <p>{hold.reason}</p>}
      <p>The environment and its locks are freed now, and waiting deployments may start at once.</p>
      <Notice tone="warning">
        This stops no process. If <code>{id}</code> is still at work, two deploys can overlap: check the
        target first.
      </Notice>
      <ReasonField />
    </ActionDialog>
  );
}
