import type { ReactNode } from 'react';
import type { Freeze } from '../../client/index.js';
import { Time } from '../ui/time.js';

function Names({ pattern, kind }: { pattern: string; kind: 'project' | 'environment' }): ReactNode {
  return pattern === '*' ? <strong>every {kind}</strong> : <code>{pattern}</code>;
}

export function Coverage({ freeze }: { freeze: Freeze }): ReactNode {
  return (
    <>
      <Names pattern={freeze.project} kind="project" /> <span className="muted">in</span>{' '}
      <Names pattern={freeze.environment} kind="environment" />
      {freeze.allowRollbacks && <div className="muted small">Rollbacks pass.</div>}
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
