import type { ReactNode } from 'react';
import type { Environment } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { ReasonField } from '../ui/form.js';
import { Notice } from '../ui/notice.js';

interface Props {
  readonly environment: Environment;
  readonly onClose: () => void;
}

export function EndPauseDialog({ environment: { project, environment }, onClose }: Props): ReactNode {
  const { api } = useSession();
  const endPause = async ({ reason = '' }: Params): Promise<ActionResult> => {
    await api.endRecoveryPause({ project, environment, reason });
    return 'done';
  };
  return (
    <ActionDialog
      title={`End the pause of ${project} in ${environment}`}
      verb="End the pause"
      risky
      act={endPause}
      onClose={onClose}
    >
      <p>Deploys may start here at once. Other environments stay paused.</p>
      <Notice tone="warning">
        A deploy that the store has forgotten may still be at work, and would overlap with the next. Check
        that none is running first.
      </Notice>
      <ReasonField />
    </ActionDialog>
  );
}
