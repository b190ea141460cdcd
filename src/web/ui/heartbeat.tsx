import type { ReactNode } from 'react';
import type { Liveness } from '../live/liveness.js';
import { STATES } from './badge.js';
import { span } from './words.js';

/** Whether a holder is alive: its last sign of life, over a bar of the lease that it has left. */
export function Heartbeat({ liveness: { state, quietMs, leftMs } }: { liveness: Liveness }): ReactNode {
  const isUnstarted = state === 'claimed' || state === 'unattended' || state === 'backlogged';
  const isFading = state === 'silent' || state === 'unattended';
  const share = leftMs ? leftMs / (leftMs + quietMs) : 0;
  return (
    <div className={`heartbeat ${isFading || isUnstarted ? STATES[state][1] : 'ok'}`}>
      <div>
        <span>
          {isUnstarted
            ? `waiting ${span(quietMs)}`
            : isFading
              ? `silent ${span(quietMs)}`
              : `heard ${span(quietMs)} ago`}
        </span>
        {isFading && leftMs !== null && (
          <strong>{leftMs > 0 ? `abandoned in ${span(leftMs)}` : 'overdue'}</strong>
        )}
        {!isFading && !isUnstarted && leftMs !== null && <span>lease {span(leftMs)}</span>}
      </div>
      {state !== 'backlogged' && (
        <div className="meter" title="The lease that is left">
          <div style={{ width: `${100 * share}%` }} />
        </div>
      )}
    </div>
  );
}
