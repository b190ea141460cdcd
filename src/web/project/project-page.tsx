import { ChartGantt, Plus, ScrollText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { FreezeDialog, LiftDialog } from '../freezes/freeze-dialogs.js';
import { useSession } from '../session/session.js';
import { address, projectAddress, setParams, useParams } from '../ui/address.js';
import { Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Pager } from '../ui/table.js';
import { type Action, BeginAction, type Joined } from './actions.js';
import { DeploymentPanel } from './deployment-panel.js';
import { EnvironmentCard } from './environment-card.js';
import { History } from './history.js';
import { CancelDialog, ReleaseDialog } from './intervene-dialogs.js';
import { useProjectQuery } from './project-query.js';
import { PublishDialog } from './publish-dialog.js';
import { RollbackDialog } from './rollback-dialog.js';

const PAGE_SIZE = 8;

export function ProjectPage({ project: name }: { project: string }): ReactNode {
  const project = name.trim().toLowerCase();
  const { mayDeploy } = useSession();
  const { environment, environments: cursor, deployment } = useParams();
  const [action, setAction] = useState<Action | null>(null);
  const [joined, setJoined] = useState<Joined | null>(null);

  const environments = useProjectQuery(
    project,
    ['environments', environment, cursor],
    async (api, options) => {
      const page = await api.listEnvironments({ project, environment, cursor, limit: PAGE_SIZE }, options);
      if (page.items.length > 0) return page;
      // An environment exists from its first use, which may well be made here.
      return {
        items: [await api.getEnvironment(project, environment ?? 'production', {}, options)],
        next: null,
      };
    },
  );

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
      <Pending query={environments} />
      {environments.data && (
        <>
          {environments.data.items.map((each) => (
            <EnvironmentCard key={each.environment} environment={each} />
          ))}
          <Pager name="environments" next={environments.data.next} />
          <History project={project} />
        </>
      )}

      {action?.type === 'publish' && (
        <PublishDialog {...action} project={project} follow={follow} onClose={onClose} />
      )}
      {action?.type === 'rollback' && <RollbackDialog {...action} follow={follow} onClose={onClose} />}
      {action?.type === 'cancel' && <CancelDialog {...action} onClose={onClose} />}
      {action?.type === 'release' && <ReleaseDialog {...action} project={project} onClose={onClose} />}
      {action?.type === 'freeze' && <FreezeDialog place={action.environment} onClose={onClose} />}
      {action?.type === 'lift' && <LiftDialog {...action} onClose={onClose} />}
    </BeginAction>
  );
}
