import type { ReactNode } from 'react';
import type { Environment, Page } from '../../client/index.js';
import { awaitsApproval } from '../approvals/approvals-query.js';
import { useNow } from '../live/clock.js';
import { type State, STATES } from '../ui/badge.js';
import { mostUrgentFirst } from './busy-rows.js';

export function Totals({
  busy,
  needingAttention,
}: {
  busy: Page<Environment>;
  needingAttention: number;
}): ReactNode {
  const rows = mostUrgentFirst(busy.items, useNow());
  const those = (...states: State[]): number => rows.filter(({ state }) => states.includes(state)).length;
  const waiters = busy.items.flatMap(({ queue }) => queue);
  const unapproved = waiters.filter(awaitsApproval).length;
  const totals: [State, number][] = [
    ['attention', needingAttention],
    ['silent', those('silent')],
    ['unattended', those('unattended')],
    ['running', those('running', 'stopping', 'claimed')],
    ['queued', waiters.length - unapproved + those('backlogged')],
  ];
  if (unapproved > 0) totals.push(['unapproved', unapproved]);
  return (
    <dl className="totals">
      {totals.map(([state, total]) => {
        const [label, tone, Icon] = STATES[state];
        return (
          <div key={state} className={total > 0 ? tone : 'none'}>
            <dt>
              <Icon /> {label}
            </dt>
            <dd>
              {total}
              {busy.next !== null && state !== 'attention' && '+'}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
