import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { AttentionItem, AttentionPage } from '../../client/index.js';
import { who } from '../../wording/index.js';
import { deploymentAddress } from '../ui/address.js';
import { Badge } from '../ui/badge.js';
import { Card } from '../ui/page.js';
import { LiveVersion } from '../ui/standing.js';
import { Pager, Table } from '../ui/table.js';
import { Ago } from '../ui/time.js';
import { cause, subject, uncertaintyNote } from '../ui/words.js';
import { EnvironmentLink, keyOf } from './environment-link.js';

export function AttentionList({ page }: { page: AttentionPage }): ReactNode {
  if (page.total === 0) return null;
  return (
    <Card title="Needs attention" aside={<span className="muted">{page.total}</span>}>
      <Table name="attention" columns={['Environment', 'Status', 'What happened', 'When', 'Live']}>
        {page.items.map((item) => (
          <Row key={keyOf(item.environment)} item={item} />
        ))}
      </Table>
      <Pager name="attention" next={page.next} />
    </Card>
  );
}

function noteOn({ environment, reason, deployment }: AttentionItem): string | null | undefined {
  if (reason === 'held') return environment.freezes.find((freeze) => freeze.deploymentId)?.reason;
  return reason === 'uncertain' ? uncertaintyNote(environment) : deployment && cause(deployment);
}

function Row({ item }: { item: AttentionItem }): ReactNode {
  const { environment, reason, deployment, since } = item;
  const note = noteOn(item) ?? undefined;
  return (
    <tr>
      <td>
        <EnvironmentLink environment={environment} />
      </td>
      <td>
        <Badge state={reason} />
      </td>
      <td>
        {deployment && (
          <div>
            <Link className="version" href={deploymentAddress(deployment.project, deployment.id)}>
              {subject(deployment)}
            </Link>{' '}
            <span className="muted">by {who(deployment)}</span>
          </div>
        )}
        {/* A failure's error may be a whole log, which its own page shows. */}
        <div className={`small muted ${reason === 'failed' ? 'clip' : ''}`} title={note}>
          {note}
        </div>
      </td>
      <td className="muted">
        <Ago at={since} />
      </td>
      <td>
        <LiveVersion environment={environment} />
      </td>
    </tr>
  );
}
