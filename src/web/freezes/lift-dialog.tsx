import type { ReactNode } from 'react';
import type { Freeze } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult, removing } from '../ui/action-dialog.js';
import { Facts } from '../ui/facts.js';
import { Notice } from '../ui/notice.js';
import { Coverage, Period } from './freeze-facts.js';

export function LiftDialog({ freeze, onClose }: { freeze: Freeze; onClose: () => void }): ReactNode {
  const { api } = useSession();
  const { name, reason, by, project, environment, weekly } = freeze;
  const lift = (): Promise<ActionResult> =>
    removing(api.liftFreeze(name), 'This freeze has already been lifted, or has ended.');
  return (
    <ActionDialog title={`Lift ${name}`} verb="Lift the freeze" risky act={lift} onClose={onClose}>
      <Facts
        facts={{
          Reason: reason,
          'Set by': by,
          Covers: <Coverage covered={freeze} />,
          When: <Period freeze={freeze} />,
        }}
      />
      {`${project}${environment}`.includes('*') && (
        <Notice tone="warning">
          This lifts it from{' '}
          <strong>every {project.includes('*') ? 'project' : 'environment'} that it covers</strong>. To let
          one deploy pass, an admin can publish with a reason instead.
        </Notice>
      )}
      <p>
        It is removed for good{weekly && ', and does not come back next week'}. Waiting deployments may start
        at once.
      </p>
    </ActionDialog>
  );
}
