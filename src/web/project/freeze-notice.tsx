import { Snowflake } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActiveFreeze } from '../../client/index.js';
import { Notice } from '../ui/notice.js';
import { Time } from '../ui/time.js';

/** A freeze, a hold or a recovery's pause, each as what it is. */
export function FreezeNotice({ freeze, action }: { freeze: ActiveFreeze; action?: ReactNode }): ReactNode {
  const { reason, by, until, deploymentId, recovery, allowRollbacks } = freeze;
  const end = until ? <Time at={until} to="minute" /> : 'lifted';
  if (recovery || deploymentId)
    return (
      <Notice tone="warning" action={action}>
        <strong>{recovery ? <>Paused for a recovery until {end}.</> : 'On hold.'}</strong> {reason}
      </Notice>
    );
  return (
    <Notice tone="frozen" icon={Snowflake} action={action}>
      <strong>Frozen until {end}</strong> by {by}: {reason}
      {allowRollbacks && <span className="muted"> (rollbacks pass)</span>}
    </Notice>
  );
}
