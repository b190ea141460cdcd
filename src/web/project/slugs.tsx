import type { ReactNode } from 'react';
import { hasCode } from '../../client/index.js';
import { useParams } from '../ui/address.js';
import { Pending } from '../ui/notice.js';
import { Card } from '../ui/page.js';
import { Pager, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { useProjectQuery } from './project-query.js';

const PAGE_SIZE = 10;

export function Slugs({ project }: { project: string }): ReactNode {
  const { slugs: cursor } = useParams();
  const slugs = useProjectQuery(project, {
    key: ['slugs', cursor],
    read: (api, options) => api.listSlugs(project, { cursor, limit: PAGE_SIZE }, options),
    keepsPrevious: true,
  });
  // Most projects have none, and a token that is limited to some environments may see none.
  if (hasCode(slugs.error, 'forbidden') || (!cursor && !slugs.data?.items[0])) return null;
  return (
    <Card title="Link names">
      <Pending query={slugs} />
      <Table name="slugs" columns={['Slug', 'Reserved by', 'Since']}>
        {slugs.data?.items.map(({ slug, reservedBy, reservedAt }) => (
          <tr key={slug}>
            <td>
              <code>{slug}</code>
            </td>
            <td className="muted">{reservedBy}</td>
            <td className="muted">
              <Time at={reservedAt} />
            </td>
          </tr>
        ))}
      </Table>
      <Pager name="slugs" next={slugs.data?.next ?? null} />
    </Card>
  );
}
