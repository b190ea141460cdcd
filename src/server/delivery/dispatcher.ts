import { loadDeployments } from '../../../projections/deployments/queries.js';
import { claimsToDispatch } from '../../../projections/deployments/unfinished.js';
import { type DeploymentState, type EventOf, publicDeployment } from '../../domain/index.js';
import type { StoredEvent } from '../../store/event-store.js';
import { byDeadline, newDeadline } from '../deadline.js';
import { backoffMs } from './outbound/backoff.js';
import { Sender } from './outbound/sender.js';

const FIRST_REPEAT_MS = 2000;
const LONGEST_REPEAT_MS = 30_000;
const MOST_UNDER_WAY = 64;

interface Schedule {
  attempts: number;
  dueAt: number;
}

/**
 * Tells the orchestrator of each claim that waits for it, again and again until the claim is started or ends. A 2xx
 * does not end that: the orchestrator may crash before `start`. The view is its to-do list, so it stores nothing.
 */
export class Dispatcher extends Sender {
  private schedules = new Map<string, Schedule>();
  private readonly sending = new Set<string>();
  private isCrowded = false;

  protected caresFor({ type, body }: StoredEvent): boolean {
    return type === 'DeploymentClaimed' && (body as EventOf<typeof type>).data.runBy === 'orchestrator';
  }

  protected standBy(): void {
    this.schedules.clear();
  }

  protected async sendDue(stopping: AbortSignal): Promise<void> {
    const { database, views, clock } = this.around;
    const waiting = await claimsToDispatch(database);
    this.schedules = new Map(waiting.map((id) => [id, this.schedules.get(id) ?? { attempts: 0, dueAt: 0 }]));

    const now = clock.steadyNow();
    const due = [...this.schedules]
      .filter(([id, { dueAt }]) => dueAt <= now && !this.sending.has(id))
      .sort(([, left], [, right]) => left.dueAt - right.dueAt);
    const chosen = new Map(due.slice(0, MOST_UNDER_WAY - this.sending.size));
    this.isCrowded = chosen.size < due.length;
    if (chosen.size === 0) return;

    // Views that are still being filled, as after a restore, show claims that were started long ago.
    await byDeadline(views.catchUp(), newDeadline());
    for (const deployment of await loadDeployments(database, [...chosen.keys()])) {
      if (deployment.status === 'claimed' && !stopping.aborted)
        void this.dispatch(deployment, chosen.get(deployment.id)!);
    }
  }

  private async dispatch(deployment: DeploymentState, schedule: Schedule): Promise<void> {
    this.sending.add(deployment.id);
    await this.post({
      id: `msg_${deployment.id}`,
      payload: {
        type: 'DeploymentDispatched',
        timestamp: deployment.claimedAt,
        deployment: publicDeployment(deployment),
      },
    });
    schedule.dueAt =
      this.around.clock.steadyNow() + backoffMs(++schedule.attempts, FIRST_REPEAT_MS, LONGEST_REPEAT_MS);
    this.sending.delete(deployment.id);
    if (this.isCrowded) this.loop.wake();
  }
}
