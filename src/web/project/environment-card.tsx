import { Rocket, Snowflake, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActiveFreeze, Deployment, Environment } from '../../client/index.js';
import { who } from '../../wording/index.js';
import { awaitsApproval } from '../approvals/approvals-query.js';
import { useFreezes } from '../freezes/freezes-query.js';
import { LockNotice } from '../locks/lock-notice.js';
import { AppliedPolicies } from '../policies/policy-facts.js';
import { useSession } from '../session/session.js';
import { Badge } from '../ui/badge.js';
import { OutsideLink } from '../ui/outside-link.js';
import { Card } from '../ui/page.js';
import { FreezeBadge, LiveBadge, Uncertainty } from '../ui/standing.js';
import { Ago } from '../ui/time.js';
import { waitingNote } from '../ui/words.js';
import { useBeginAction } from './actions.js';
import { FreezeNotice } from './freeze-notice.js';
import { CancelButton, DeploymentLink, Holder } from './holder.js';

export function EnvironmentCard({ environment }: { environment: Environment }): ReactNode {
  const { mayDeploy } = useSession();
  const begin = useBeginAction();
  const { current, live, rollbackTarget, queue, freezes } = environment;

  const actions = mayDeploy && (
    <>
      <button onClick={() => begin({ type: 'freeze', environment })}>
        <Snowflake /> Freeze
      </button>
      {(live ?? rollbackTarget) && (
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
        <FreezeNotice
          key={freeze.name}
          freeze={freeze}
          action={<EndButton freeze={freeze} environment={environment} />}
        />
      ))}
      <LockNotice where={environment} />
      <div className="panes live-and-holder">
        <Live environment={environment} />
        <div className="stack tight">
          {current ? <Holder deployment={current} /> : <p className="muted">Nothing is deploying.</p>}
          {queue.length > 0 && <Queue queue={queue} />}
        </div>
      </div>
      <AppliedPolicies where={environment} />
    </Card>
  );
}

function Live({ environment }: { environment: Environment }): ReactNode {
  const { live, liveUncertain } = environment;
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
          <Uncertainty environment={environment} />
        </p>
      )}
    </div>
  );
}

function Queue({ queue }: { queue: Deployment[] }): ReactNode {
  return (
    <ol className="queue" aria-label="Queue">
      {/* Until it is approved, a request has no place in the order. */}
      {[...queue.filter((waiter) => !awaitsApproval(waiter)), ...queue.filter(awaitsApproval)].map(
        (waiter, index) => (
          <li key={waiter.id} className="line">
            {awaitsApproval(waiter) ? (
              <Badge state="unapproved" />
            ) : (
              <span className="muted">{index === 0 ? 'Next' : 'Then'}</span>
            )}
            <DeploymentLink deployment={waiter} />
            <span className="muted grow">
              by {who(waiter)}, <Ago at={waiter.requestedAt} />.{' '}
              {waiter.waitingFor !== 'turn' && waitingNote(waiter)}
            </span>
            <CancelButton deployment={waiter} />
          </li>
        ),
      )}
    </ol>
  );
}

/** The button that ends a freeze, a hold or a pause, for those who may. */
function EndButton({ freeze, environment }: { freeze: ActiveFreeze; environment: Environment }): ReactNode {
  const { name, deploymentId, recovery } = freeze;
  const { isAdmin } = useSession();
  const begin = useBeginAction();
  const listed = useFreezes().data?.find((each) => each.name === name);
  if (recovery)
    return (
      isAdmin && <button onClick={() => begin({ type: 'end-pause', environment })}>End the pause</button>
    );
  if (deploymentId)
    return (
      isAdmin && (
        <button onClick={() => begin({ type: 'release', id: deploymentId, hold: freeze })}>
          Force-release
        </button>
      )
    );
  return listed?.mayLift && <button onClick={() => begin({ type: 'lift', freeze: listed })}>Lift</button>;
}
