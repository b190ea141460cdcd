import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Deployment } from '../../client/index.js';
import { useNow } from '../live/clock.js';
import { pulseOf } from '../live/pulse.js';
import { useSession } from '../session/session.js';
import { projectAddress, useParams } from '../ui/address.js';
import { Badge } from '../ui/badge.js';
import { Copyable } from '../ui/copy.js';
import { Heartbeat } from '../ui/heartbeat.js';
import { shellCommand } from '../ui/shell-command.js';
import { span, subject, who } from '../ui/words.js';
import { useBeginAction } from './actions.js';

/** The deployment that has the claim, and whether it is alive. */
export function Holder({ deployment }: { deployment: Deployment }): ReactNode {
  const { isAdmin } = useSession();
  const begin = useBeginAction();
  const now = useNow();
  const isFollowed = useParams().deployment === deployment.id;
  const { id, startedAt } = deployment;
  return (
    <>
      <div className="line">
        <Badge state={pulseOf(deployment, now).state} />
        <DeploymentLink deployment={deployment} />
        <span className="muted grow">
          by {who(deployment)}
          {startedAt && ` · ${span(now - Date.parse(startedAt))}`}
        </span>
        <div className="actions">
          <CancelButton deployment={deployment} />
          {isAdmin && (
            <button className="small" onClick={() => begin({ type: 'release', id, holder: deployment })}>
              Force-release
            </button>
          )}
        </div>
      </div>
      {!isFollowed && <SignsOfLife deployment={deployment} />}
    </>
  );
}

export function SignsOfLife({ deployment }: { deployment: Deployment }): ReactNode {
  const pulse = pulseOf(deployment, useNow());
  const { state, progress } = pulse;
  return (
    <>
      {progress && <p>{progress}</p>}
      <Heartbeat pulse={pulse} />
      {deployment.cancelRequested && <p className="muted">It has been asked to stop: {deployment.reason}</p>}
      {state === 'silent' && (
        <p className="muted">
          Its holder has missed heartbeats and may have crashed. Its claim ends when the lease runs out.
        </p>
      )}
      {state === 'unattended' && (
        <>
          <p>No orchestrator has picked this up. Start a worker with your deploy command:</p>
          <Copyable text={shellCommand(`worker --project ${deployment.project} -- ./deploy.sh`)} />
        </>
      )}
    </>
  );
}

export function CancelButton({ deployment }: { deployment: Deployment }): ReactNode {
  const { mayDeploy } = useSession();
  const begin = useBeginAction();
  if (!mayDeploy || deployment.cancelRequested) return null;
  return (
    <button className="small" onClick={() => begin({ type: 'cancel', deployment })}>
      Cancel
    </button>
  );
}

export function DeploymentLink({ deployment }: { deployment: Deployment }): ReactNode {
  const params = useParams();
  return (
    <Link
      className="version"
      href={projectAddress(deployment.project, { ...params, deployment: deployment.id })}
    >
      {subject(deployment)}
    </Link>
  );
}
