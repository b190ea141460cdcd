import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Deployment } from '../../client/index.js';
import { describeBlocker, findBlocker, listLocks } from '../../wording/index.js';
import { Reviews } from '../approvals/request-facts.js';
import { useLocks } from '../locks/locks-query.js';
import { PolicyLink } from '../policies/policy-facts.js';
import { useSession } from '../session/session.js';
import { deploymentAddress } from '../ui/address.js';
import { useBeginAction } from './actions.js';
import { FreezeNotice } from './freeze-notice.js';
import { useEnvironment } from './project-query.js';

/** What policies have left on a deployment, for its list of facts. */
export function policyFacts(deployment: Deployment): Record<string, ReactNode> {
  const { project, promotedFrom, approval, policies, denial, locks } = deployment;
  return {
    'Promoted from': promotedFrom && (
      <Link href={deploymentAddress(project, promotedFrom.deploymentId)}>{promotedFrom.environment}</Link>
    ),
    'Approved by': approval?.approvedBy[0] && <Reviews reviews={approval.approvedBy} />,
    'Declined by': approval?.declinedBy && <Reviews reviews={[approval.declinedBy]} />,
    Policies: policies?.map(({ name, revision }) => (
      <p key={name}>
        <PolicyLink name={name} />{' '}
        <span className="muted">
          revision {revision}
          {denial?.policy === name && `, whose rule ${denial.rule} stopped it`}
        </span>
      </p>
    )),
    Locks: locks && listLocks(locks),
  };
}

export function LockWait({ deployment }: { deployment: Deployment }): ReactNode {
  const blocker = findBlocker(deployment, useLocks().data ?? []);
  return (
    <p>
      {blocker && `In its way: ${describeBlocker(blocker)}. `}
      <Link href="/locks">See the locks</Link>
    </p>
  );
}

/** The hold that an ended deployment has left, for as long as it lasts. */
export function HoldNotice({
  deployment: { project, environment, id },
}: {
  deployment: Deployment;
}): ReactNode {
  const { isAdmin } = useSession();
  const begin = useBeginAction();
  const hold = useEnvironment(project, environment).data?.freezes.find((each) => each.deploymentId === id);
  const release = isAdmin && (
    <button onClick={() => begin({ type: 'release', id, hold })}>Release the hold</button>
  );
  return hold && <FreezeNotice freeze={hold} action={release} />;
}
