import { loadDeployments } from '../../../projections/deployments/queries.js';
import { claimsToDispatch, isOrchestratorAtWork } from '../../../projections/deployments/unfinished.js';
import { quarantinedProjects } from '../../../projections/quarantine.js';
import type { Deployment, DispatchMessage } from '../../contract/index.js';
import { type EventOf, mayHaveRunUnrecorded, SYSTEM_PRINCIPAL } from '../../domain/index.js';
import type { StoredEvent } from '../../store/event-store.js';
import type { CurrentConditions } from '../conditions/current-conditions.js';
import { byDeadline, newDeadline } from '../http/deadline.js';
import type { Workers } from '../workers/workers.js';
import { backoffMs } from './outbound/backoff.js';
import type { Failure, Receiver } from './outbound/receiver.js';
import { Sender, type SenderDependencies } from './outbound/sender.js';

const FIRST_REPEAT_MS = 2000;
const LONGEST_REPEAT_MS = 30_000;
const MOST_UNDER_WAY = 64;
/** Longer than the time between two dispatches of a claim. */
const BUSY_SECONDS = 45;
const REPORT_BUSY_MS = 5000;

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
  private hasAnswered = false;
  private reportedBusyAt = -Infinity;

  constructor(
    receiver: Receiver,
    private readonly workers: Workers,
    private readonly conditions: CurrentConditions,
    dependencies: SenderDependencies,
  ) {
    super(receiver, dependencies);
  }

  protected caresFor({ type, body }: StoredEvent): boolean {
    return type === 'DeploymentClaimed' && (body as EventOf<typeof type>).data.runBy === 'orchestrator';
  }

  protected standBy(): void {
    this.schedules.clear();
  }

  protected async sendDue(stopping: AbortSignal): Promise<void> {
    const { database, views, clock, waitingReasons } = this.dependencies;
    await this.reportIfBusy();
    const waiting = await claimsToDispatch(database, quarantinedProjects(views.quarantine));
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
    const states = await loadDeployments(database, [...chosen.keys()]);
    // The views also show what a recovery is about to cancel.
    await this.conditions.whenFresh();
    const { recovery } = this.conditions.get();
    const startable = states.filter((state) => !(recovery && mayHaveRunUnrecorded(state, recovery)));
    for (const deployment of await waitingReasons.show(startable)) {
      if (deployment.status === 'claimed' && !stopping.aborted)
        void this.dispatch(deployment, chosen.get(deployment.id)!);
    }
  }

  /** An orchestrator that answers, and has work running, is busy rather than gone, so its claims are not abandoned. */
  private async reportIfBusy(): Promise<void> {
    const { database, clock } = this.dependencies;
    if (!this.hasAnswered || clock.steadyNow() - this.reportedBusyAt < REPORT_BUSY_MS) return;
    this.hasAnswered = false;
    if (!(await isOrchestratorAtWork(database))) return;
    await this.workers.announce(
      { name: SYSTEM_PRINCIPAL, projects: null, environments: null },
      { busy: true },
      BUSY_SECONDS,
    );
    this.reportedBusyAt = clock.steadyNow();
  }

  private async dispatch(deployment: Deployment, schedule: Schedule): Promise<void> {
    this.sending.add(deployment.id);
    const payload: DispatchMessage = {
      type: 'DeploymentDispatched',
      timestamp: deployment.claimedAt!,
      deployment,
    };
    const failure = await this.post({ id: `msg_${deployment.id}`, payload });
    schedule.dueAt =
      this.dependencies.clock.steadyNow() +
      backoffMs(++schedule.attempts, FIRST_REPEAT_MS, LONGEST_REPEAT_MS);
    this.sending.delete(deployment.id);
    this.hasAnswered ||= isSignOfLife(failure);
    if (this.isCrowded) this.loop.wake();
  }
}

/** It took the dispatch, or asked for it to come later. */
function isSignOfLife(failure: Failure | undefined): boolean {
  return !failure || failure.status === 429 || failure.status === 503;
}
