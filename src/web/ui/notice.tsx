import { Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge.js';

interface NoticeProps {
  readonly tone: Tone;
  readonly icon?: LucideIcon;
  readonly action?: ReactNode;
  readonly children: ReactNode;
}

export function Notice({ tone, icon, action, children }: NoticeProps): ReactNode {
  const Icon = icon ?? (tone === 'danger' || tone === 'warning' ? TriangleAlert : Info);
  return (
    <div className={`notice ${tone}`} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Loading({ children = 'Loading…' }: { children?: ReactNode }): ReactNode {
  return (
    <p className="blank loading" role="status">
      {children}
    </p>
  );
}

/** Stands in for an answer that has not come, or has failed. */
export function Pending({ query }: { query: { data: unknown; error: Error | null } }): ReactNode {
  if (query.data !== undefined) return null;
  return query.error ? <Notice tone="danger">{query.error.message}</Notice> : <Loading />;
}
