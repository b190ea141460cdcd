import {
  activeFreezes,
  type Command,
  type DeploymentState,
  type EnvironmentState,
  findActive,
  nextDueAt,
  silenceDeadline,
} from '../domain/index.js';
import { behaviourOf, requestUnder, type WhatIf } from './behaviour.js';
import type { Circumstances } from './circumstances.js';
import type { Attempt, Incident, Run } from './incident.js';
import {
  asCommand,
  type DeploymentSummary,
  TOKEN_HASH as tokenHash,
  VirtualProject,
} from './virtual-project.js';

/** Weekly freezes can cover the whole week between them, so waiting for one to end needs a limit. */
const FREEZE_PATIENCE_MS = 366 * 24 * 3600 * 1000;

interface Client {
  readonly attempt: Attempt;
  heartbeatMs: number;
  /** Its heartbeats count from here. */
  since: number;
  silentAt: number;
}

interface Appointment {
  readonly at: number;
  readonly command: Command;
  readonly summary?: DeploymentSummary;
}

export interface Setting {
  readonly incident: Incident;
  readonly whatIf: WhatIf;
  readonly circumstances: Circumstances;
  readonly runs: Map<number, Run>;
  readonly onRequest: () => void;
}

/** Plays one environment's requests in steady time, with a client for each and the saga's part. */
export class Simulation {
  private readonly project: VirtualProject;
  private readonly environment: string;
  private readonly clients = new Map<string, Client>();
  /** What clients and operators are going to send, the latest first. */
  private readonly agenda: Appointment[];
  private readonly lastArrival: number;
  private now: number;
  private due: Partial<EnvironmentState> & { at: number | null } = { at: null };

  constructor(
    private readonly attempts: readonly Attempt[],
    private readonly setting: Setting,
  ) {
    const [{ project, environment }] = attempts as [Attempt];
    const { recording } = setting.incident;
    const initial = recording?.environments.filter(({ name }) => name === environment) ?? [];
    const summary = { environment, status: 'abandoned' } as const;
    this.environment = environment;
    this.project = new VirtualProject(project, initial, attempts, setting.runs);
    this.agenda = setting.circumstances
      .commandsFor(environment)
      .map(({ at, command }) => ({ at, command, summary }))
      .sort((left, right) => left.at - right.at)
      .reverse();
    this.now = recording?.since ?? -Infinity;
    this.lastArrival = Math.max(this.now, attempts.at(-1)?.at ?? 0);
  }

  run(): void {
    for (const attempt of this.attempts) {
      if (attempt.carriedOver) {
        this.react(this.join(attempt).deploymentId);
        continue;
      }
      this.runUntil(attempt.at);
      this.now = Math.max(this.now, attempt.at);
      this.arrive(this.join(attempt));
      this.setting.onRequest();
    }
    this.runUntil(Number.MAX_SAFE_INTEGER);
  }

  private join(attempt: Attempt): Attempt {
    const heartbeatMs = (this.setting.whatIf.leaseSeconds ?? attempt.request.leaseSeconds) * 100;
    this.clients.set(attempt.deploymentId, { attempt, heartbeatMs, since: attempt.at, silentAt: Infinity });
    return attempt;
  }

  private arrive(attempt: Attempt): void {
    const [command, summary] = asCommand(attempt, requestUnder(this.setting.whatIf, attempt.request));
    this.send(command, summary, attempt.number);
    const run = this.setting.runs.get(attempt.number);
    if (!run || run.status === 'rejected') this.clients.delete(attempt.deploymentId);
    const blocker = run?.blocker && this.clients.get(run.blocker.deploymentId);
    if (run?.blocker?.heardAt !== undefined && blocker)
      run.blocker.heardAt = this.shownAt(lastHeartbeat(blocker, this.now));
    else if (run?.blocker) run.blocker.heardAt = undefined;
  }

  /** Does all that falls due up to `time`. At one instant, clients go before deadlines, and both before arrivals. */
  private runUntil(time: number): void {
    for (let advancedAt = -Infinity; ;) {
      const appointment = this.agenda.at(-1);
      const dueAt = this.nextWake(advancedAt);
      const next = Math.min(appointment?.at ?? Infinity, dueAt);
      if (next > time) return;
      this.now = Math.max(this.now, next);
      if (appointment?.at === next) {
        this.agenda.pop();
        this.send(appointment.command, appointment.summary);
      } else {
        this.send({ type: 'advance', environment: this.environment });
        advancedAt = this.now;
      }
    }
  }

  private nextWake(advancedAt: number): number {
    const environment = this.project.environment(this.environment);
    const { holder, queue } = environment;
    // A full queue refuses request after request, and is long to look through each time.
    if (this.due.holder !== holder || this.due.queue !== queue)
      this.due = { holder, queue, at: nextDueAt(environment) };
    const dueAt = this.due.at ?? Infinity;
    if (dueAt > advancedAt) return dueAt;
    // Something is due and has not happened: a freeze or an outage's grace is putting it off.
    const { now } = this;
    const { circumstances } = this.setting;
    const conditions = circumstances.at(now);
    const { clockShiftMs } = conditions;
    const freezeEnds = activeFreezes(environment, conditions).map(
      ({ until }) => Date.parse(until ?? '') - clockShiftMs,
    );
    const wakes = [
      circumstances.nextChangeAfter(now),
      holder ? silenceDeadline(holder, conditions) - clockShiftMs : Infinity,
      ...queue.map(
        ({ notBefore, internal }) => Date.parse(notBefore ?? '') - (internal.shifts?.waitingSince ?? 0),
      ),
      ...freezeEnds.filter((end) => end < this.lastArrival + FREEZE_PATIENCE_MS),
    ];
    return Math.min(...wakes.filter((wake) => wake > now));
  }

  private send(command: Command, summary?: DeploymentSummary, number?: number): void {
    const decision = this.project.consider(command, this.setting.circumstances.at(this.now), summary);
    for (const { type, data } of this.project.commit(decision, number)) {
      if (type === 'DeploymentQueued' || type === 'DeploymentClaimed' || type === 'DeploymentStarted') {
        const grantedToo = type === 'DeploymentQueued' && this.find(data.deploymentId)?.status !== 'queued';
        if (!grantedToo) this.react(data.deploymentId);
      } else if (type === 'CancellationRequested') {
        this.stop(data.deploymentId);
      } else if (type === 'DeploymentAbandoned') {
        const client = this.clients.get(data.deploymentId);
        const run = client && this.setting.runs.get(client.attempt.number);
        if (run && data.reason === 'silent') run.silentFrom = this.shownAt(lastHeartbeat(client, this.now));
      }
    }
  }

  /** Does what a client does on learning that it has to wait, may start, or is running. */
  private react(deploymentId: string): void {
    const deployment = this.find(deploymentId);
    const client = this.clients.get(deploymentId);
    if (!deployment || !client) return;
    const { observed } = client.attempt;
    if (deployment.status === 'running') {
      this.work(client, deployment);
    } else if (deployment.status === 'claimed' && observed.reason !== 'never_started') {
      // One that ended before its start had not been started by then.
      const delayMs =
        (observed.startedAt ?? (observed.endedAt ?? NaN) + 1) - (observed.claimedAt ?? NaN) || 0;
      const at =
        Date.parse(deployment.claimedAt ?? '') -
        this.setting.circumstances.at(this.now).clockShiftMs +
        delayMs;
      const waitsForBusyWorker =
        observed.postponedAt !== undefined && !deployment.internal.hasOwnStartTimeout;
      if (waitsForBusyWorker) this.project.keepWaiting(this.environment, deploymentId);
      this.plan({ at, command: { type: 'start', deploymentId, holder: 'replay', tokenHash } });
    } else if (deployment.status === 'queued' && deployment.runBy === 'caller') {
      this.project.keepWaiting(this.environment, deploymentId);
      const gaveUp = observed.claimedAt === undefined && /cancelled|abandoned/.test(observed.status);
      const command = { type: 'cancel', deploymentId, reason: 'It gave up waiting.' } as const;
      if (gaveUp && observed.endedAt) this.plan({ at: observed.endedAt, command });
    }
  }

  private work(client: Client, deployment: DeploymentState): void {
    const { id: deploymentId, leaseSeconds, startedAt, lastHeartbeatAt, kind } = deployment;
    const leaseMs = leaseSeconds * 1000;
    const { report, silentAfterMs = Infinity } = behaviourOf(client.attempt, leaseMs, this.setting.incident);
    client.heartbeatMs = leaseMs / 10;
    client.since = Date.parse(startedAt ?? '') - (deployment.internal.shifts?.startedAt ?? 0);
    client.silentAt = client.since + silentAfterMs;
    const endsAt = client.since + (report?.afterMs ?? Infinity);
    const endsInFirstLease = lastHeartbeatAt === startedAt && endsAt < client.since + leaseMs;
    if (!endsInFirstLease)
      this.project.skipToHeartbeat(this.environment, deploymentId, lastHeartbeat(client, endsAt));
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
    return this.setting.circumstances.at(time).now;
  }

  private find(deploymentId: string): DeploymentState | undefined {
    return findActive(this.project.environment(this.environment), deploymentId);
  }

  private plan(appointment: Appointment): void {
    const place = this.agenda.findLastIndex(({ at }) => at > appointment.at) + 1;
    this.agenda.splice(place, 0, appointment);
  }
}

/** When a client last heartbeated, as of `time`. */
function lastHeartbeat({ since, silentAt, heartbeatMs }: Client, time: number): number {
  return since + Math.floor(Math.max(0, Math.min(time, silentAt) - since) / heartbeatMs) * heartbeatMs;
}
