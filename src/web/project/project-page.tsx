import { ChartColumn, ChartGantt, Plus, ScrollText, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { ReviewDialog } from '../approvals/review-dialog.js';
import { FreezeDialog } from '../freezes/freeze-dialog.js';
import { LiftDialog } from '../freezes/lift-dialog.js';
import { useSession } from '../session/session.js';
import { address, projectAddress, setParams, useParams } from '../ui/address.js';
import { PageHeader } from '../ui/page.js';
import { type Action, BeginAction, type Joined } from './actions.js';
import { DeploymentPanel } from './deployment-panel.js';
import { EndPauseDialog } from './end-pause-dialog.js';
import { Environments } from './environments.js';
import { EraseDialog } from './erase-dialog.js';
import { History } from './history.js';
import { CancelDialog, ReleaseDialog } from './intervene-dialogs.js';
import { PromoteDialog } from './promote-dialog.js';
import { PublishDialog } from './publish-dialog.js';
import { Rejections } from './rejections.js';
import { RollbackDialog } from './rollback-dialog.js';
import { Slugs } from './slugs.js';
import { Versions } from './versions.js';

export function ProjectPage({ project }: { project: string }): ReactNode {
  const { mayDeploy, mayErase } = useSession();
  const { environment, deployment } = useParams();
  const [action, setAction] = useState<Action | null>(null);
  const [joined, setJoined] = useState<Joined | null>(null);

  const follow = (id: string, how: Joined | null = null): void => {
    setJoined(how);
    setParams({ deployment: id });
  };
  const onClose = (): void => setAction(null);

  return (
    <BeginAction value={setAction}>
      <PageHeader
        title={project}
        about={environment && <Link href={projectAddress(project)}>Show all environments</Link>}
      >
        <Link className="button" href={address('/insights', { project, environment })}>
          <ChartColumn /> Insights
        </Link>
        <Link className="button" href={address('/timeline', { project, environment })}>
          <ChartGantt /> Timeline
        </Link>
        <Link className="button" href={address('/audit', { project, environment })}>
          <ScrollText /> Audit
        </Link>
        {mayDeploy && (
          <button onClick={() => setAction({ type: 'publish' })}>
            <Plus /> New environment
          </button>
        )}
      </PageHeader>
      {deployment && (
        <DeploymentPanel
          key={deployment}
          project={project}
          id={deployment}
          joined={joined?.deploymentId === deployment ? joined : null}
        />
      )}
      {!environment && <Versions project={project} />}
      <Rejections project={project} environment={environment} />
      <Environments project={project} />
      <History project={project} />
      <Slugs project={project} />
      {mayErase && !environment && (
        <div className="actions">
          <button onClick={() => setAction({ type: 'erase' })}>
            <Trash2 /> Erase this project
          </button>
        </div>
      )}

      {action?.type === 'publish' && (
        <PublishDialog {...action} project={project} follow={follow} onClose={onClose} />
      )}
      {action?.type === 'rollback' && <RollbackDialog {...action} follow={follow} onClose={onClose} />}
      {action?.type === 'promote' && <PromoteDialog {...action} follow={follow} onClose={onClose} />}
      {(action?.type === 'approve' || action?.type === 'decline') && (
        <ReviewDialog {...action} onClose={onClose} />
      )}
      {action?.type === 'cancel' && <CancelDialog {...action} onClose={onClose} />}
      {action?.type === 'release' && <ReleaseDialog {...action} project={project} onClose={onClose} />}
      {action?.type === 'freeze' && <FreezeDialog place={action.environment} onClose={onClose} />}
      {action?.type === 'end-pause' && <EndPauseDialog {...action} onClose={onClose} />}
      {action?.type === 'erase' && <EraseDialog project={project} onClose={onClose} />}
      {action?.type === 'lift' && <LiftDialog {...action} onClose={onClose} />}
    </BeginAction>
  );
}
