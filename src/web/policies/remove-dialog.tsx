import type { ReactNode } from 'react';
import type { Policy } from '../../client/index.js';
import { Coverage } from '../freezes/freeze-facts.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult, removing } from '../ui/action-dialog.js';
import { Facts } from '../ui/facts.js';
import { Notice } from '../ui/notice.js';
import { Rules } from './policy-facts.js';

export function RemoveDialog({ policy, onClose }: { policy: Policy; onClose: () => void }): ReactNode {
  const { api } = useSession();
  const { name, description, revision } = policy;
  const remove = async (): Promise<ActionResult> => {
    const stored = (await api.listPolicies()).find((each) => each.name === name);
    if (stored && stored.revision !== revision)
      return { report: `${stored.by} has changed this policy since you opened this, so it was not removed.` };
    return removing(api.removePolicy(name), 'This policy has already been removed.');
  };
  return (
    <ActionDialog title={`Remove ${name}`} verb="Remove the policy" risky act={remove} onClose={onClose}>
      <Facts
        facts={{
          Description: description,
          Covers: <Coverage covered={policy} />,
          Rules: <Rules policy={policy} />,
        }}
      />
      <Notice tone="warning">
        These rules stop applying at once. Requests that wait only because of them may then start.
      </Notice>
    </ActionDialog>
  );
}
