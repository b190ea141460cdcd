import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { EnvironmentRef, LockSet } from '../../client/index.js';
import { describeBlocker, findLastingBlocker } from '../../wording/index.js';
import { usePolicies } from '../policies/policies-query.js';
import { Notice } from '../ui/notice.js';
import { useLocks } from './locks-query.js';

/** Warns if a hold or a pause elsewhere keeps a lock that this environment's deploys need. */
export function LockNotice({ where }: { where: EnvironmentRef }): ReactNode {
  const needed = (usePolicies(where).data ?? []).flatMap(({ locks, kinds }) =>
    locks && (kinds?.includes('deploy') ?? true) ? [locks] : [],
  );
  // Most environments have no locks, and need not read them.
  return needed.length > 0 && <Blocker where={where} needed={needed} />;
}

function Blocker({ where, needed }: { where: EnvironmentRef; needed: readonly LockSet[] }): ReactNode {
  const blocker = findLastingBlocker(where, needed, useLocks().data ?? []);
  if (!blocker) return null;
  return (
    <Notice tone="warning" action={<Link href="/locks">See the locks</Link>}>
      <strong>No deploy or rollback can start here,</strong> because {describeBlocker(blocker)}.
    </Notice>
  );
}
