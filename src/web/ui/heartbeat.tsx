import type { ReactNode } from 'react';
import { elapsed } from '../../wording/index.js';
import type { Liveness } from '../live/liveness.js';
import { STATES } from './badge.js';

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
            ? `waiting ${elapsed(quietMs)}`
            : isFading
              ? `silent ${elapsed(quietMs)}`
              : `heard ${elapsed(quietMs)} ago`}
        </span>
        {isFading && leftMs !== null && (
          <strong>{leftMs > 0 ? `abandoned in ${elapsed(leftMs)}` : 'overdue'}</strong>
        )}
        {!isFading && !isUnstarted && leftMs !== null && <span>lease {elapsed(leftMs)}</span>}
      </div>
      {state !== 'backlogged' && (
        <div className="meter" title="The lease that is left">
          <div style={{ width: `${100 * share}%` }} />
        </div>
      )}
    </div>
  );
}
