import type { ReactNode } from 'react';
import type { Deployment } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog } from '../ui/dialog.js';
import { ReasonField } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { subject } from '../ui/words.js';

export function CancelDialog({
  deployment,
  onClose,
}: {
  deployment: Deployment;
  onClose: () => void;
}): ReactNode {
  const { api } = useSession();
  return (
    <ActionDialog
      title={`Cancel ${subject(deployment)}`}
      verb="Cancel the deployment"
      risky
      act={({ reason = '' }) => api.cancel(deployment, { reason })}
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
  readonly onClose: () => void;
}

export function ReleaseDialog({ project, id, holder, onClose }: ReleaseProps): ReactNode {
  const { api } = useSession();
  return (
    <ActionDialog
      title={`Force-release ${holder ? subject(holder) : 'the hold'}`}
      verb="Force-release"
      risky
      act={({ reason = '' }) => api.forceRelease({ project, id }, { reason })}
      onClose={onClose}
    >
      <p>The environment is freed now, and the next deployment may start at once.</p>
      <Notice tone="warning">
        This stops no process. If <code>{id}</code> is still at work, two deploys can overlap: check the
        target first.
      </Notice>
      <ReasonField />
    </ActionDialog>
  );
}
