import type { ReactNode } from 'react';
import type { Environment, Page } from '../../client/index.js';
import { elapsed, who } from '../../wording/index.js';
import { useNow } from '../live/clock.js';
import { setParams, useParams } from '../ui/address.js';
import { Badge, type State } from '../ui/badge.js';
import { Heartbeat } from '../ui/heartbeat.js';
import { Card } from '../ui/page.js';
import { FreezeBadge, LiveVersion } from '../ui/standing.js';
import { Table } from '../ui/table.js';
import { subject, waitingNote } from '../ui/words.js';
import { type BusyRow, firstWaiter, mostUrgentFirst } from './busy-rows.js';
import { EnvironmentLink, keyOf } from './environment-link.js';

const SHOWN = 15;

export function BusyEnvironments({ page, only }: { page: Page<Environment>; only?: State }): ReactNode {
  const now = useNow();
  const { all } = useParams();
  const rows = mostUrgentFirst(page.items, now).filter(({ state }) => !only || state === only);

  return (
    <Card title="In progress">
      {rows.length === 0 ? (
        <p className="blank">{only ? 'Nothing has this status.' : 'Nothing is deploying or waiting.'}</p>
      ) : (
        <Table name="busy" columns={['Environment', 'Status', 'Deploying', 'Heartbeat', 'Queue', 'Live']}>
          {(all ? rows : rows.slice(0, SHOWN)).map((row) => (
            <Row key={keyOf(row.environment)} {...row} now={now} />
          ))}
        </Table>
      )}
      {rows.length > SHOWN && (
        <footer className="actions">
          {page.next && (
            <span className="muted">These are the first {rows.length} by name. Search to see others.</span>
          )}
          <button onClick={() => setParams({ all: all ? undefined : 'yes' })}>
            {all ? 'Show the most urgent' : `Show all ${rows.length}`}
          </button>
        </footer>
      )}
    </Card>
  );
}

function noteOn({ environment, state }: BusyRow): string | null | undefined {
  const { current, freezes } = environment;
  const waiter = firstWaiter(environment);
  if (state === 'unattended') return 'No worker has picked it up.';
  if (current) return waitingNote(current);
  return freezes[0]?.reason ?? (waiter && waitingNote(waiter));
}

function Row({ now, ...row }: BusyRow & { now: number }): ReactNode {
  const { environment, state, liveness } = row;
  const { current, queue } = environment;
  return (
    <tr className={state === 'silent' ? 'alarm' : undefined}>
      <td>
        <EnvironmentLink environment={environment} />
      </td>
      <td>
        <div className="badges">
          <Badge state={state} />
          {state !== 'held' && <FreezeBadge environment={environment} />}
        </div>
      </td>
      <td colSpan={liveness ? 1 : 2}>
        {current && (
          <div>
            <code>{subject(current)}</code>{' '}
            <span className="muted">
              by {who(current)}
              {current.startedAt && ` · ${elapsed(now - Date.parse(current.startedAt))}`}
            </span>
          </div>
        )}
        {liveness?.progress ? (
          <div className="clip small muted" title={liveness.progress}>
            {liveness.progress}
          </div>
        ) : (
          <div className="small muted">{noteOn(row)}</div>
        )}
      </td>
      {liveness && (
        <td>
          <Heartbeat liveness={liveness} />
        </td>
      )}
      <td>{queue.length > 0 && `${queue.length} waiting`}</td>
      <td>
        <LiveVersion environment={environment} />
      </td>
    </tr>
  );
}
