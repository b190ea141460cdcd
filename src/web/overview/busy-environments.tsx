import type { ReactNode } from 'react';
import type { Environment, Page } from '../../client/index.js';
import { useNow } from '../live/clock.js';
import { type Pulse, pulseOf } from '../live/pulse.js';
import { setParams, useParams } from '../ui/address.js';
import { Badge, type State, STATES } from '../ui/badge.js';
import { Heartbeat } from '../ui/heartbeat.js';
import { Card } from '../ui/page.js';
import { FreezeBadge, LiveBadge } from '../ui/standing.js';
import { Table } from '../ui/table.js';
import { span, subject, versionOf, who } from '../ui/words.js';
import { keyOf, Place } from './place.js';

const SHOWN = 15;
/** What needs a person comes first. */
const URGENCY: State[] = ['silent', 'held', 'unattended', 'stopping', 'running', 'claimed', 'queued'];

interface Row {
  readonly environment: Environment;
  readonly state: State;
  readonly pulse: Pulse | null;
}

function rowOf(environment: Environment, now: number): Row {
  const pulse = environment.current && pulseOf(environment.current, now);
  const isHeld = environment.freezes.some((freeze) => freeze.deploymentId);
  return { environment, pulse, state: pulse?.state ?? (isHeld ? 'held' : 'queued') };
}

export function BusyEnvironments({ page }: { page: Page<Environment> }): ReactNode {
  const now = useNow();
  const { all } = useParams();
  const rows = page.items
    .map((environment) => rowOf(environment, now))
    .sort((left, right) => URGENCY.indexOf(left.state) - URGENCY.indexOf(right.state));

  return (
    <>
      <Totals rows={rows} isPartial={page.next !== null} />
      <Card title="In progress">
        {rows.length === 0 ? (
          <p className="blank">Nothing is deploying or waiting.</p>
        ) : (
          <Table name="busy" columns={['Environment', 'Status', 'Deploying', 'Heartbeat', 'Queue', 'Live']}>
            {(all ? rows : rows.slice(0, SHOWN)).map((row) => (
              <BusyRow key={keyOf(row.environment)} {...row} now={now} />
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
    </>
  );
}

function Totals({ rows, isPartial }: { rows: Row[]; isPartial: boolean }): ReactNode {
  const those = (...states: State[]): number => rows.filter(({ state }) => states.includes(state)).length;
  const totals: [State, number][] = [
    ['running', those('running', 'stopping', 'claimed')],
    ['silent', those('silent')],
    ['unattended', those('unattended')],
    ['held', those('held')],
    ['queued', rows.reduce((sum, { environment }) => sum + environment.queue.length, 0)],
  ];
  return (
    <dl className="totals">
      {totals.map(([state, total]) => {
        const [label, tone, Icon] = STATES[state];
        return (
          <div key={state} className={total > 0 ? tone : 'none'}>
            <dt>
              <Icon /> {label}
            </dt>
            <dd>
              {total}
              {isPartial && '+'}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

function BusyRow({ environment, state, pulse, now }: Row & { now: number }): ReactNode {
  const { current, live, liveUncertain, queue, freezes } = environment;
  return (
    <tr className={state === 'silent' ? 'alarm' : undefined}>
      <td>
        <Place environment={environment} />
      </td>
      <td>
        <div className="badges">
          <Badge state={state} />
          {state !== 'held' && <FreezeBadge environment={environment} />}
        </div>
      </td>
      <td>
        {current && (
          <div className="clip">
            <code>{subject(current)}</code>{' '}
            <span className="muted">
              by {who(current)}
              {current.startedAt && ` · ${span(now - Date.parse(current.startedAt))}`}
            </span>
          </div>
        )}
        <div className="clip small muted">
          {state === 'unattended'
            ? 'No orchestrator has picked it up.'
            : pulse
              ? pulse.progress
              : (freezes[0]?.reason ?? 'Waiting for newer requests.')}
        </div>
      </td>
      <td>{pulse && <Heartbeat pulse={pulse} />}</td>
      <td>{queue.length > 0 && `${queue.length} waiting`}</td>
      <td>
        {live && (
          <div className="clip" data-label="Live">
            <code>{versionOf(live)}</code>
          </div>
        )}
        {(!live || liveUncertain) && <LiveBadge environment={environment} />}
      </td>
    </tr>
  );
}
