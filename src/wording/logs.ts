import type { Deployment } from '../contract/index.js';

export const NO_LOG =
  'No log is stored. To keep output, pass --log to shiplock run or worker, or call claim.log in the SDK.';

/** Whether it ran and went wrong, so that its reader will look for its output. */
export function failedWhileRunning({ status, startedAt }: Pick<Deployment, 'status' | 'startedAt'>): boolean {
  return startedAt !== null && (status === 'failed' || status === 'abandoned');
}

/** A project's name and an id hold nothing that a shell would act on. */
export function logsCommand({ project, id }: Pick<Deployment, 'project' | 'id'>): string {
  return `shiplock logs ${project} ${id}`;
}
