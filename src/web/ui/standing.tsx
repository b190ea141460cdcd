import type { ReactNode } from 'react';
import type { Environment } from '../../client/index.js';
import { Badge } from './badge.js';

/** What is known of the version that an environment serves. */
export function LiveBadge({ environment: { live, liveUncertain } }: { environment: Environment }): ReactNode {
  return <Badge state={liveUncertain ? 'uncertain' : live ? 'live' : 'empty'} />;
}

export function FreezeBadge({ environment: { freezes } }: { environment: Environment }): ReactNode {
  const [freeze] = freezes;
  return freeze && <Badge state={freeze.deploymentId ? 'held' : 'frozen'} />;
}
