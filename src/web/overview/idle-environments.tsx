import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Environment, Page } from '../../client/index.js';
import { deploymentAddress } from '../ui/address.js';
import { OutsideLink } from '../ui/outside-link.js';
import { Card } from '../ui/page.js';
import { FreezeBadge, LiveBadge } from '../ui/standing.js';
import { Pager, Table } from '../ui/table.js';
import { Ago } from '../ui/time.js';
import { versionOf, who } from '../ui/words.js';
import { keyOf, Place } from './place.js';

export function IdleEnvironments({ page }: { page: Page<Environment> }): ReactNode {
  return (
    <Card title="Idle">
      {page.items.length === 0 ? (
        <p className="blank">No other environments.</p>
      ) : (
        <Table name="idle" columns={['Environment', 'Status', 'Live', 'Deployed', 'Note']}>
          {page.items.map((environment) => (
            <IdleRow key={keyOf(environment)} environment={environment} />
          ))}
        </Table>
      )}
      <Pager next={page.next} />
    </Card>
  );
}

function IdleRow({ environment }: { environment: Environment }): ReactNode {
  const { project, live, liveUncertain, freezes } = environment;
  return (
    <tr>
      <td>
        <Place environment={environment} />
      </td>
      <td>
        <div className="badges">
          <LiveBadge environment={environment} />
          <FreezeBadge environment={environment} />
        </div>
      </td>
      <td className="clip">{live && <code>{versionOf(live)}</code>}</td>
      <td className="clip muted">
        {live?.endedAt && (
          <>
            <Ago at={live.endedAt} /> by {who(live)}
          </>
        )}
      </td>
      <td className="clip muted">
        {liveUncertain ? (
          <Link href={deploymentAddress(project, liveUncertain)}>The last attempt did not succeed</Link>
        ) : (
          (freezes[0]?.reason ?? (live?.url && <OutsideLink url={live.url} />))
        )}
      </td>
    </tr>
  );
}
