import type { ReactNode } from 'react';
import type { Environment, Page } from '../../client/index.js';
import { who } from '../../wording/index.js';
import { OutsideLink } from '../ui/outside-link.js';
import { Card } from '../ui/page.js';
import { DestroyedSwitch } from '../ui/search.js';
import { FreezeBadge, LiveBadge, Uncertainty } from '../ui/standing.js';
import { Pager, Table } from '../ui/table.js';
import { Ago } from '../ui/time.js';
import { versionOf } from '../ui/words.js';
import { EnvironmentLink, keyOf } from './environment-link.js';

export function IdleEnvironments({ page }: { page: Page<Environment> }): ReactNode {
  return (
    <Card title="Idle" actions={<DestroyedSwitch pager="cursor" />}>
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
  const { live, liveUncertain, freezes } = environment;
  return (
    <tr>
      <td>
        <EnvironmentLink environment={environment} />
      </td>
      <td>
        <div className="badges">
          <LiveBadge environment={environment} />
          <FreezeBadge environment={environment} />
        </div>
      </td>
      <td>{live && <code>{versionOf(live)}</code>}</td>
      <td className="muted">
        {live?.endedAt && (
          <>
            <Ago at={live.endedAt} /> by {who(live)}
          </>
        )}
      </td>
      <td className="muted">
        {liveUncertain ? (
          <Uncertainty environment={environment} />
        ) : (
          (freezes[0]?.reason ??
          (live?.url && (
            <div className="clip">
              <OutsideLink url={live.url} />
            </div>
          )))
        )}
      </td>
    </tr>
  );
}
