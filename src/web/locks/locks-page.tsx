import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Lock, LockEntry, LockStatus } from '../../client/index.js';
import { count } from '../../wording/index.js';
import { EnvironmentLink } from '../overview/environment-link.js';
import { deploymentAddress } from '../ui/address.js';
import { Badge, type State } from '../ui/badge.js';
import { Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { Ago, Time } from '../ui/time.js';
import { useLocks } from './locks-query.js';
import './locks.css';

const ROWS_SHOWN = 50;

const BADGES: Record<LockStatus, [State, string]> = {
  holding: ['running', 'Holding'],
  kept: ['held', 'Kept by a hold'],
  recovery: ['paused', 'Paused'],
  waiting: ['queued', 'Waiting'],
};

export function LocksPage(): ReactNode {
  const locks = useLocks();
  const isBusy = ({ holders, waiters }: Lock): boolean => holders.length + waiters.length > 0;
  const free = locks.data?.filter((lock) => !isBusy(lock)) ?? [];
  return (
    <>
      <PageHeader
        title="Locks"
        about="A lock keeps deployments of different projects apart. Any number share it, or one has it alone."
      />
      <Pending query={locks} />
      {locks.data?.length === 0 && <p className="card blank">No policy names a lock.</p>}
      {locks.data?.filter(isBusy).map((lock) => (
        <BusyLock key={lock.name} lock={lock} />
      ))}
      {free.length > 0 && (
        <section className="card" aria-label="Free locks">
          <header>
            <h2>Free</h2>
          </header>
          <ul className="free-locks">
            {free.map(({ name }) => (
              <li key={name}>
                <code>{name}</code>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

function BusyLock({ lock: { name, holders, waiters } }: { lock: Lock }): ReactNode {
  const shown = [...holders.slice(0, ROWS_SHOWN), ...waiters.slice(0, ROWS_SHOWN)];
  const hidden = holders.length + waiters.length - shown.length;
  return (
    <section className="card" aria-label={`Lock ${name}`}>
      <header>
        <h2>{name}</h2>
        <span className="muted">
          {count(holders.length, 'holder')}, {count(waiters.length, 'waiter')}
        </span>
      </header>
      <Table name="locks" columns={['Environment', 'Status', 'Mode', 'Deployment', 'Since']}>
        {shown.map((entry, index) => (
          <Row key={index} entry={entry} />
        ))}
      </Table>
      {hidden > 0 && (
        <footer className="muted">
          <span>
            And {hidden} more. <code>shiplock locks</code> lists them all.
          </span>
        </footer>
      )}
    </section>
  );
}

function Row({ entry }: { entry: LockEntry }): ReactNode {
  const { mode, status, since, until, project, environment, deploymentId, version, by } = entry;
  const [state, label] = BADGES[status];
  return (
    <tr className={status === 'kept' ? 'alarm' : undefined}>
      <td>
        {project && environment ? (
          <EnvironmentLink environment={{ project, environment }} />
        ) : (
          <span className="muted">Outside your scope</span>
        )}
      </td>
      <td>
        <Badge state={state}>{label}</Badge>
      </td>
      <td>{mode === 'exclusive' ? 'Exclusive' : 'Shared'}</td>
      <td>
        {project && deploymentId && (
          <Link href={deploymentAddress(project, deploymentId)}>{version ?? deploymentId}</Link>
        )}
        {by && <span className="muted"> by {by}</span>}
        {status === 'kept' && (
          <div className="muted small">It did not succeed. Releasing its hold frees the lock.</div>
        )}
        {until && (
          <div className="muted small">
            A deployment that the store has lost may have the lock until <Time at={until} />.
          </div>
        )}
      </td>
      <td>{since && <Ago at={since} />}</td>
    </tr>
  );
}
