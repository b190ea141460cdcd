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

export function QuarantineNotice({ projects }: { projects: string[] | undefined }): ReactNode {
  if (!projects) return null;
  return (
    <Notice tone="warning">
      <strong>Some projects are missing from these lists</strong>, because their views are damaged:{' '}
      {projects.join(', ')}. An operator can repair them with <code>shiplock rebuild</code>.
    </Notice>
  );
}

/** Stands in for an answer that has not come, or has failed. */
export function Pending({ query }: { query: { data: unknown; error: Error | null } }): ReactNode {
  if (query.data !== undefined) return null;
  if (query.error) return <Notice tone="danger">{query.error.message}</Notice>;
  return (
    <p className="blank loading" role="status">
      Loading…
    </p>
  );
}
