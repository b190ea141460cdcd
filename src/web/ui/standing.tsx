import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Environment } from '../../client/index.js';
import { deploymentAddress } from './address.js';
import { Badge } from './badge.js';
import { uncertaintyNote, versionOf } from './words.js';

type Props = { readonly environment: Environment };

/** What is known of the version that an environment serves. */
export function LiveBadge({ environment: { live, liveUncertain, destroyed } }: Props): ReactNode {
  return <Badge state={liveUncertain ? 'uncertain' : live ? 'live' : destroyed ? 'destroyed' : 'empty'} />;
}

/** The live version, with a badge unless it is certain. */
export function LiveVersion({ environment }: Props): ReactNode {
  const { live, liveUncertain } = environment;
  return (
    <div className="line" title={uncertaintyNote(environment) ?? undefined}>
      {live && <code data-label={liveUncertain ? 'Last' : 'Live'}>{versionOf(live)}</code>}
      {(!live || liveUncertain) && <LiveBadge environment={environment} />}
    </div>
  );
}

/** Why `live` is uncertain, as a link to the deployment at fault. A recovery has none. */
export function Uncertainty({ environment }: Props): ReactNode {
  const { project, liveUncertain, liveUncertainBecause } = environment;
  const why = uncertaintyNote(environment);
  if (!liveUncertain || liveUncertainBecause === 'recovery') return why;
  return <Link href={deploymentAddress(project, liveUncertain)}>{why}</Link>;
}

export function FreezeBadge({ environment: { freezes } }: Props): ReactNode {
  const [freeze] = freezes;
  return freeze && <Badge state={freeze.recovery ? 'paused' : freeze.deploymentId ? 'held' : 'frozen'} />;
}
