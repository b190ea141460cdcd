import { Rocket, Snowflake, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ActiveFreeze, Deployment, Environment } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { deploymentAddress } from '../ui/address.js';
import { Notice } from '../ui/notice.js';
import { OutsideLink } from '../ui/outside-link.js';
import { Card } from '../ui/page.js';
import { FreezeBadge, LiveBadge } from '../ui/standing.js';
import { Ago, Time } from '../ui/time.js';
import { who } from '../ui/words.js';
import { useBeginAction } from './actions.js';
import { CancelButton, DeploymentLink, Holder } from './holder.js';

export function EnvironmentCard({ environment }: { environment: Environment }): ReactNode {
  const { mayDeploy, isAdmin } = useSession();
  const begin = useBeginAction();
  const { current, live, queue, freezes } = environment;

  const actions = mayDeploy && (
    <>
      {isAdmin && (
        <button onClick={() => begin({ type: 'freeze', environment })}>
          <Snowflake /> Freeze
        </button>
      )}
      {live && (
        <button onClick={() => begin({ type: 'rollback', environment })}>
          <Undo2 /> Roll back
        </button>
      )}
      <button className="primary" onClick={() => begin({ type: 'publish', environment })}>
        <Rocket /> Publish
      </button>
    </>
  );
  return (
    <Card title={environment.environment} aside={<FreezeBadge environment={environment} />} actions={actions}>
      {freezes.map((freeze) => (
        <FreezeNotice key={freeze.name} freeze={freeze} />
      ))}
      <div className="panes live-and-holder">
        <Live environment={environment} />
        <div className="stack tight">
          {current ? <Holder deployment={current} /> : <p className="muted">Nothing is deploying.</p>}
          {queue.length > 0 && <Queue queue={queue} />}
        </div>
      </div>
    </Card>
  );
}

function Live({ environment }: { environment: Environment }): ReactNode {
  const { project, live, liveUncertain } = environment;
  return (
    <div className="stack tight">
      <div className="line">
        <LiveBadge environment={environment} />
        {live && <DeploymentLink deployment={live} />}
      </div>
      {live?.endedAt && (
        <p className="muted">
          Deployed <Ago at={live.endedAt} /> by {who(live)}
        </p>
      )}
      {live?.url && (
        <p className="clip">
          <OutsideLink url={live.url} />
        </p>
      )}
      {liveUncertain && (
        <p className="muted">
          <Link href={deploymentAddress(project, liveUncertain)}>An attempt that did not succeed</Link> may
          have changed the target.
        </p>
      )}
    </div>
  );
}

function Queue({ queue }: { queue: Deployment[] }): ReactNode {
  return (
    <ol className="queue" aria-label="Queue">
      {queue.map((waiter, index) => (
        <li key={waiter.id} className="line">
          <span className="muted">{index === 0 ? 'Next' : 'Then'}</span>
          <DeploymentLink deployment={waiter} />
          <span className="muted grow">
            by {who(waiter)}, <Ago at={waiter.requestedAt} />
          </span>
          <CancelButton deployment={waiter} />
        </li>
      ))}
    </ol>
  );
}

function FreezeNotice({
  freeze: { name, reason, by, until, deploymentId },
}: {
  freeze: ActiveFreeze;
}): ReactNode {
  const { isAdmin } = useSession();
  const begin = useBeginAction();
  if (deploymentId) {
    const release = (
      <button onClick={() => begin({ type: 'release', id: deploymentId })}>Force-release</button>
    );
    return (
      <Notice tone="warning" action={isAdmin && release}>
        <strong>On hold.</strong> {reason}
      </Notice>
    );
  }
  const lift = <button onClick={() => begin({ type: 'lift', name })}>Lift</button>;
  return (
    <Notice tone="frozen" icon={Snowflake} action={isAdmin && lift}>
      <strong>Frozen until {until ? <Time at={until} to="minute" /> : 'lifted'}</strong> by {by}: {reason}
    </Notice>
  );
}
