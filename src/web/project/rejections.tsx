import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { count } from '../../wording/index.js';
import { daysFromNow } from '../live/clock.js';
import { address, timelineAddress } from '../ui/address.js';
import { Notice } from '../ui/notice.js';
import { Ago } from '../ui/time.js';
import { useProjectQuery } from './project-query.js';

const MOST_COUNTED = 100;

/** A rejected request makes no deployment, so the history has no row for it. */
export function Rejections({ project, environment }: { project: string; environment?: string }): ReactNode {
  const { data } = useProjectQuery(project, {
    key: ['rejections', environment],
    read: (api, options) => {
      const since = daysFromNow(-1);
      return api.listAudit(
        { project, environment, since, type: ['PublishRejected'], limit: MOST_COUNTED },
        options,
      );
    },
  });
  const latest = data?.items[0];
  if (!latest) return null;
  const links = (
    <div className="actions">
      <Link
        className="button"
        href={timelineAddress(project, latest.at, { environment, request: latest.requestId })}
      >
        See in the timeline
      </Link>
      <Link className="button" href={address('/audit', { project, environment, type: latest.type })}>
        List them
      </Link>
    </div>
  );
  return (
    <Notice tone="neutral" action={links}>
      <strong>
        {data.next && 'Over '}
        {count(data.items.length, 'rejected request')}
      </strong>{' '}
      in the last 24 hours. The latest was <Ago at={latest.at} />, in <bdi>{latest.environment}</bdi>.
    </Notice>
  );
}
