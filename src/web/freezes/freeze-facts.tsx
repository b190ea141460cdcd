import type { ReactNode } from 'react';
import type { Freeze } from '../../client/index.js';
import { Time } from '../ui/time.js';

function Names({ pattern, kind }: { pattern: string; kind: 'project' | 'environment' }): ReactNode {
  return pattern === '*' ? <strong>every {kind}</strong> : <code>{pattern}</code>;
}

/** A freeze or a policy. */
type Covered = Pick<Freeze, 'project' | 'environment'> & { readonly allowRollbacks?: boolean };

export function Coverage({ covered }: { covered: Covered }): ReactNode {
  return (
    <>
      <Names pattern={covered.project} kind="project" /> <span className="muted">in</span>{' '}
      <Names pattern={covered.environment} kind="environment" />
      {covered.allowRollbacks && <div className="muted small">Rollbacks pass.</div>}
    </>
  );
}

export function Period({ freeze: { from, until, weekly, setAt } }: { freeze: Freeze }): ReactNode {
  if (weekly) return `Weekly, ${weekly.from} to ${weekly.until} (${weekly.timeZone})`;
  return (
    <>
      <Time at={from ?? setAt} to="minute" /> until {until ? <Time at={until} to="minute" /> : 'lifted'}
    </>
  );
}
