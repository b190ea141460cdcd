import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Deployment } from '../../client/index.js';
import { elapsed, who } from '../../wording/index.js';
import { useNow } from '../live/clock.js';
import { livenessOf } from '../live/liveness.js';
import { useSession } from '../session/session.js';
import { projectAddress, useParams } from '../ui/address.js';
import { Badge } from '../ui/badge.js';
import { WorkerCommand } from '../ui/cli-command.js';
import { Heartbeat } from '../ui/heartbeat.js';
import { subject, waitingNote } from '../ui/words.js';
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
        <Badge state={livenessOf(deployment, now).state} />
        <DeploymentLink deployment={deployment} />
        <span className="muted grow">
          by {who(deployment)}
          {startedAt && ` · ${elapsed(now - Date.parse(startedAt))}`}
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
  const liveness = livenessOf(deployment, useNow());
  const { state, progress } = liveness;
  return (
    <>
      {progress && <p>{progress}</p>}
      <Heartbeat liveness={liveness} />
      {deployment.cancelRequested && (
        <p className="muted">
          {deployment.stoppedBy ? `${deployment.stoppedBy.principal} has asked it` : 'It has been asked'} to
          stop: {deployment.reason}
        </p>
      )}
      {state === 'backlogged' && <p className="muted">{waitingNote(deployment)}</p>}
      {state === 'silent' && (
        <p className="muted">
          Its holder has missed heartbeats and may have crashed. Its claim ends when the lease runs out.
        </p>
      )}
      {state === 'unattended' && (
        <>
          <p>No worker has picked this up. Start one with your deploy command:</p>
          <WorkerCommand project={deployment.project} />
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
