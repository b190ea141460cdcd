import type { ReactNode } from 'react';
import type { Environment } from '../../client/index.js';
import { WorkerCommand } from '../ui/cli-command.js';
import { Notice } from '../ui/notice.js';

/** Says, before a request is made, that no one may be there to run it. */
export function WorkersNotice({
  project,
  workers,
}: {
  project: string;
  workers: Environment['workers'];
}): ReactNode {
  if (workers === 'busy')
    return <Notice tone="neutral">Every worker is busy, so this will wait for one.</Notice>;
  if (workers !== 'none') return null;
  return (
    <>
      <Notice tone="warning">
        <strong>No worker is connected.</strong> This page only asks for the deploy. Unless an orchestrator is
        set up, start a worker with your deploy command:
      </Notice>
      <WorkerCommand project={project} />
    </>
  );
}
