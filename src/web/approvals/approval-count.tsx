import type { ReactNode } from 'react';
import { useApprovals } from './approvals-query.js';

/** How many requests wait. It stands out if the reader may approve one of them. */
export function ApprovalCount(): ReactNode {
  const { data } = useApprovals();
  if (!data?.items[0]) return null;
  const own = data.items.filter(({ mayApprove }) => mayApprove).length;
  return (
    <span className={own > 0 ? 'count urgent' : 'count'}>
      {data.items.length}
      {data.next && '+'}
      <span className="unseen"> waiting{own > 0 && `, ${own} for you`}</span>
    </span>
  );
}
