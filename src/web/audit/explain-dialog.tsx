import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { describeExplanation, explanationFacts } from '../../wording/index.js';
import { useSession } from '../session/session.js';
import { timelineAddress } from '../ui/address.js';
import { CopyButton } from '../ui/copy.js';
import { Dialog } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { Pending } from '../ui/notice.js';

export function ExplainDialog({ requestId, onClose }: { requestId: string; onClose: () => void }): ReactNode {
  const { api } = useSession();
  const query = useQuery({
    queryKey: ['explain', requestId],
    queryFn: ({ signal }) => api.explain({ requestId }, { signal }),
  });
  const explanation = query.data?.items[0];
  return (
    <Dialog title="Why this request got its answer" onClose={onClose}>
      <Pending query={query} />
      {query.data && !explanation && <p className="blank">There is no such request.</p>}
      {explanation && (
        <div className="stack wide">
          <Facts facts={explanationFacts(explanation)} />
          <footer className="actions">
            <CopyButton text={describeExplanation(explanation).join('\n')} label="Copy for a ticket" />
            <Link
              className="button"
              href={timelineAddress(explanation.project, explanation.at, { request: requestId })}
            >
              See in the timeline
            </Link>
          </footer>
        </div>
      )}
    </Dialog>
  );
}
