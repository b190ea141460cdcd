import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ViewRunner } from '../../../projections/runner.js';
import { environmentKey } from '../../collections/environment-key.js';
import type { EventData } from '../../contract/index.js';
import type { AnyEvent } from '../../domain/index.js';
import { standsFor } from '../../store/erased-events.js';
import { EventStore, type StoredEvent } from '../../store/event-store.js';
import { Settings } from '../settings.js';

/** Only the end of a log is lost, so only the environments whose lease has grown most recently matter. */
const ENVIRONMENTS_KEPT = 1000;

type EventRef = Pick<StoredEvent, 'stream' | 'revision' | 'id'>;
type Lease = EventData<'RecoveryPauseExtended'>;

/** The highest value seen, and the event that first had it. An own append has no reference until it is read back. */
interface Highest {
  readonly value: number;
  readonly ref?: EventRef | undefined;
}

const isOutdoneBy = (known: Highest, value: number): boolean =>
  value > known.value || (value === known.value && !known.ref);

/** The highest fence and the longest leases that this replica has seen, which it still knows when the log loses them. */
@Injectable()
export class KnownClaims {
  private fence: Highest = { value: 0 };
  private readonly leases = new LRUCache<string, Highest & Omit<Lease, 'pauseSeconds'>>({
    max: ENVIRONMENTS_KEPT,
  });

  constructor(
    private readonly store: EventStore,
    private readonly settings: Settings,
    views: ViewRunner,
  ) {
    // The replica that gave a claim may go down together with the primary.
    views.onAdvance((events = []) => {
      for (const { stream, revision, id, body } of events)
        this.note(body as AnyEvent, { stream, revision, id });
    });
  }

  note(event: AnyEvent, ref?: EventRef): void {
    // A damaged event stops only its own project.
    if (!event?.data) return;
    if (event.type === 'DeploymentClaimed' || event.type === 'RecoveryStarted') {
      const value = event.type === 'DeploymentClaimed' ? event.data.fence : event.data.fenceFloor;
      if (Number.isSafeInteger(value) && isOutdoneBy(this.fence, value)) this.fence = { value, ref };
    } else if (event.type === 'ProjectErased') {
      for (const [key, { project }] of [...this.leases.entries()])
        if (project === event.project) this.leases.delete(key);
    } else if (event.type === 'PublishRequested' && event.data.deploymentId !== null) {
      const { project, environment } = event;
      const value = event.data.leaseSeconds;
      if (!(value > this.settings.leaseSeconds)) return;
      const known = this.leases.peek(environmentKey(event));
      if (!known || isOutdoneBy(known, value))
        this.leases.set(environmentKey(event), { project, environment, value, ref });
    }
  }

  /** The highest fence, if the log has lost it, or else 0. */
  async lostFence(): Promise<number> {
    const { fence } = this;
    return (await this.isLost(fence)) ? fence.value : 0;
  }

  async lostLeases(): Promise<Lease[]> {
    const lost: Lease[] = [];
    for (const { project, environment, ...lease } of [...this.leases.values()])
      if (await this.isLost(lease)) lost.push({ project, environment, pauseSeconds: lease.value });
    return lost;
  }

  private async isLost({ ref }: Highest): Promise<boolean> {
    return !ref || !standsFor((await this.store.read(ref.stream, ref.revision, 1))[0], ref.id);
  }
}
