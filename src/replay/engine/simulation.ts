import {
  activeFreezes,
  approvalDeadline,
  type DeploymentState,
  findActive,
  isAwaitingApproval,
  nextDueAt,
  silenceDeadline,
} from '../../domain/index.js';
import type { Incident, IncidentRequest, Run } from '../incident.js';
import { behaviourOf, requestUnder, type WhatIf } from './behaviour.js';
import { commandOfRequest, type ReplayCommand, tokenHash } from './commands.js';
import type { ConditionHistory, TimedCommand } from './condition-history.js';
import { VirtualProject } from './virtual-project.js';
import { withoutRule } from './without-rule.js';

/** Weekly freezes can cover the whole week between them, so waiting for one to end needs a limit. */
const FREEZE_PATIENCE_MS = 366 * 24 * 3600 * 1000;

interface Client {
  readonly entry: IncidentRequest;
  heartbeatMs: number;
  /** Its heartbeats count from here. */
  since: number;
  silentAt: number;
}

export interface ReplayInput {
  readonly incident: Incident;
  readonly whatIf: WhatIf;
  readonly history: ConditionHistory;
  readonly runs: Map<number, Run>;
  readonly onRequest: () => void;
}

/** Plays one environment's requests in steady time, with a client for each and the saga's part. */
export class Simulation {
  private readonly project: VirtualProject;
  private readonly environment: string;
  private readonly clients = new Map<string, Client>();
  /** What clients and operators are going to send, the latest first. */
  private readonly schedule: TimedCommand[];
  private readonly lastArrival: number;
  private now: number;

  constructor(
    private readonly requests: readonly IncidentRequest[],
    private readonly input: ReplayInput,
  ) {
    const [{ project, environment }] = requests as [IncidentRequest];
    const { recording } = input.incident;
    const initial = recording?.environments.filter(({ name }) => name === environment) ?? [];
    this.environment = environment;
    this.project = new VirtualProject(project, initial, requests, input.runs, recording?.erasedFence);
    this.schedule = input.history
      .commandsFor(environment)
      .sort((left, right) => left.at - right.at)
      .reverse();
    this.now = recording?.since ?? -Infinity;
    this.lastArrival = Math.max(this.now, requests.at(-1)?.at ?? 0);
  }

  run(): void {
    for (const entry of this.requests) {
      if (entry.carriedOver) {
        this.react(this.join(entry).deploymentId);
        continue;
      }
      this.runUntil(entry.at);
      this.now = Math.max(this.now, entry.at);
      this.arrive(this.join(entry));
      this.input.onRequest();
    }
    this.runUntil(Number.MAX_SAFE_INTEGER);
  }

  private join(entry: IncidentRequest): IncidentRequest {
    const heartbeatMs = (this.input.whatIf.leaseSeconds ?? entry.request.leaseSeconds) * 100;
    this.clients.set(entry.deploymentId, { entry, heartbeatMs, since: entry.at, silentAt: Infinity });
    return entry;
  }

  private arrive(entry: IncidentRequest): void {
    const request = requestUnder(this.input.whatIf, entry.request);
    this.send(commandOfRequest({ ...entry, request }), entry.number);
    const run = this.input.runs.get(entry.number);
    if (!run || run.status === 'rejected') this.clients.delete(entry.deploymentId);
    const blocker = run?.blocker && this.clients.get(run.blocker.deploymentId);
    if (run?.blocker?.heardAt !== undefined && blocker)
      run.blocker.heardAt = this.shownAt(lastHeartbeat(blocker, this.now));
    else if (run?.blocker) run.blocker.heardAt = undefined;
  }

  /** Does all that falls due up to `time`. At one instant, clients go before deadlines, and both before arrivals. */
  private runUntil(time: number): void {
    for (let advancedAt = -Infinity; ;) {
      const scheduled = this.schedule.at(-1);
      const dueAt = this.nextWake(advancedAt);
      const next = Math.min(scheduled?.at ?? Infinity, dueAt);
      if (next > time) return;
      this.now = Math.max(this.now, next);
      if (scheduled?.at === next) {
        this.schedule.pop();
        this.send(scheduled);
      } else {
        this.send({ command: { type: 'advance', environment: this.environment } });
        advancedAt = this.now;
      }
    }
  }

  private nextWake(advancedAt: number): number {
    const environment = this.project.environment(this.environment);
    const { holder, queue } = environment;
    const dueAt = nextDueAt(environment) ?? Infinity;
    if (dueAt > advancedAt) return dueAt;
    // Something is due and has not happened: a freeze, an approval or an outage's grace is putting it off.
    const { now } = this;
    const { history } = this.input;
    const conditions = history.at(now);
    const { clockShiftMs } = conditions;
    const freezeEnds = activeFreezes(environment, conditions).map(
      ({ until }) => Date.parse(until ?? '') - clockShiftMs,
    );
    const wakes = [
      history.nextChangeAfter(now),
      holder ? silenceDeadline(holder, conditions) - clockShiftMs : Infinity,
      ...queue.map(
        ({ notBefore, internal }) => Date.parse(notBefore ?? '') - (internal.shifts?.waitingSince ?? 0),
      ),
      ...queue.map(approvalDeadline),
      nextDueAt({ ...environment, queue: queue.filter((waiter) => !isAwaitingApproval(waiter)) }) ?? Infinity,
      ...freezeEnds.filter((end) => end < this.lastArrival + FREEZE_PATIENCE_MS),
    ];
    return Math.min(...wakes.filter((wake) => wake > now));
  }

  private send(command: ReplayCommand, number?: number): void {
    // Who else had a lock is not in one project's history.
    const conditions = withoutRule('locks', this.input.history.at(this.now));
    const decision = this.project.consider(command, conditions);
    for (const { type, data } of this.project.commit(decision, number)) {
      if (type === 'DeploymentQueued' || type === 'DeploymentClaimed' || type === 'DeploymentStarted') {
        const grantedToo = type === 'DeploymentQueued' && this.find(data.deploymentId)?.status !== 'queued';
        if (!grantedToo) this.react(data.deploymentId);
      } else if (type === 'CancellationRequested') {
        this.stop(data.deploymentId);
      } else if (type === 'DeploymentAbandoned') {
        const client = this.clients.get(data.deploymentId);
        const run = client && this.input.runs.get(client.entry.number);
        if (run && data.reason === 'silent') run.silentFrom = this.shownAt(lastHeartbeat(client, this.now));
      }
    }
  }

  /** Does what a client does on learning that it has to wait, may start, or is running. */
  private react(deploymentId: string): void {
    const deployment = this.find(deploymentId);
    const client = this.clients.get(deploymentId);
    if (!deployment || !client) return;
    const { observed } = client.entry;
    if (deployment.status === 'running') {
      this.work(client, deployment);
    } else if (deployment.status === 'claimed' && observed.reason !== 'never_started') {
      // One that ended before its start had not been started by then.
      const delayMs =
        (observed.startedAt ?? (observed.endedAt ?? NaN) + 1) - (observed.claimedAt ?? NaN) || 0;
      const at =
        Date.parse(deployment.claimedAt ?? '') - this.input.history.at(this.now).clockShiftMs + delayMs;
      const waitsForBusyWorker =
        observed.postponedAt !== undefined && !deployment.internal.hasOwnStartTimeout;
      if (waitsForBusyWorker) this.project.keepAlive(this.environment, deploymentId);
      this.plan({ at, command: { type: 'start', deploymentId, holder: 'replay', tokenHash } });
    } else if (deployment.status === 'queued' && deployment.runBy === 'caller') {
      this.project.keepAlive(this.environment, deploymentId);
      const { claimedAt, denial, status } = observed;
      const gaveUp = claimedAt === undefined && !denial && /cancelled|abandoned/.test(status);
      const command = { type: 'cancel', deploymentId, reason: 'It gave up waiting.' } as const;
      if (gaveUp && observed.endedAt) this.plan({ at: observed.endedAt, command });
    }
  }

  private work(client: Client, deployment: DeploymentState): void {
    const { id: deploymentId, leaseSeconds, startedAt, lastHeartbeatAt, kind } = deployment;
    const leaseMs = leaseSeconds * 1000;
    const { report, silentAfterMs = Infinity } = behaviourOf(client.entry, leaseMs, this.input.incident);
    client.heartbeatMs = leaseMs / 10;
    client.since = Date.parse(startedAt ?? '') - (deployment.internal.shifts?.startedAt ?? 0);
    client.silentAt = client.since + silentAfterMs;
    const endsAt = client.since + (report?.afterMs ?? Infinity);
    const endsInFirstLease = lastHeartbeatAt === startedAt && endsAt < client.since + leaseMs;
    if (!endsInFirstLease) {
      if (client.silentAt === Infinity) this.project.keepAlive(this.environment, deploymentId);
      else this.project.skipToHeartbeat(this.environment, deploymentId, lastHeartbeat(client, endsAt));
    }
    if (!report) return;
    this.plan({
      at: endsAt,
      command: { type: 'complete', deploymentId, tokenHash, outcome: report.outcome },
      // A report that comes after the state has dropped its deployment counts only as a late result.
      summary:
        silentAfterMs < Infinity ? { environment: this.environment, status: 'abandoned', kind } : undefined,
    });
  }

  private stop(deploymentId: string): void {
    const client = this.clients.get(deploymentId);
    const at = client ? lastHeartbeat(client, this.now) + client.heartbeatMs : Infinity;
    if (client && at <= client.silentAt)
      this.plan({ at, command: { type: 'complete', deploymentId, tokenHash, outcome: 'cancelled' } });
  }

  /** What the clock showed at a steady time. */
  private shownAt(time: number): number {
    return this.input.history.at(time).now;
  }

  private find(deploymentId: string): DeploymentState | undefined {
    return findActive(this.project.environment(this.environment), deploymentId);
  }

  private plan(scheduled: TimedCommand): void {
    const place = this.schedule.findLastIndex(({ at }) => at > scheduled.at) + 1;
    this.schedule.splice(place, 0, scheduled);
  }
}

/** When a client last heartbeated, as of `time`. */
function lastHeartbeat({ since, silentAt, heartbeatMs }: Client, time: number): number {
  return since + Math.floor(Math.max(0, Math.min(time, silentAt) - since) / heartbeatMs) * heartbeatMs;
}
