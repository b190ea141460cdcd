import { Injectable } from '@nestjs/common';
import type { LockEventType, LockStatus } from '../../contract/index.js';
import type { LockTicket } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { LockStream } from '../locks/lock-stream.js';
import { Metrics } from './metrics.js';

const STEPS = {
  LocksRequested: 'requested',
  LocksGranted: 'granted',
  LocksWithdrawn: 'withdrawn',
  LocksKept: 'kept',
  LocksReleased: 'released',
} satisfies Record<LockEventType, string>;

/** The gauges come from this replica's copy of the locks, which its sweep keeps fresh. */
@Injectable()
export class LockMetrics {
  constructor(stream: LockStream, metrics: Metrics, clock: Clock) {
    const count = metrics.counter(
      'shiplock_lock_tickets_total',
      'Steps of the requests for locks.',
      'step',
      Object.values(STEPS),
    );
    stream.onAppended((events) => events.forEach(({ type }) => count(STEPS[type])));

    const having = (status: LockStatus): LockTicket[] =>
      stream.state.tickets.filter((ticket) => ticket.status === status);
    metrics.gauge('shiplock_lock_holders', 'Deployments that have locks.', () => having('holding').length);
    metrics.gauge(
      'shiplock_lock_waiters',
      'Deployments that wait for locks.',
      () => having('waiting').length,
    );
    metrics.gauge(
      'shiplock_lock_holds',
      'Ended deployments whose hold keeps locks.',
      () => having('kept').length,
    );
    metrics.gauge(
      'shiplock_longest_lock_wait_seconds',
      'How long the first waiter has waited for locks.',
      () => {
        const since = having('waiting')[0]?.since;
        return since ? Math.max(clock.now() - Date.parse(since), 0) / 1000 : 0;
      },
    );
  }
}
