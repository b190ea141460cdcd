import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Environment } from '../../client/index.js';
import { projectAddress } from '../ui/address.js';

export const keyOf = ({ project, environment }: Environment): string => `${project} ${environment}`;

export function EnvironmentLink({
  environment: { project, environment },
}: {
  environment: Pick<Environment, 'project' | 'environment'>;
}): ReactNode {
  return (
    <div className="place">
      <Link href={projectAddress(project)}>{project}</Link>{' '}
      <Link href={projectAddress(project, { environment })} tabIndex={-1}>
        {environment}
      </Link>
    </div>
  );
}
