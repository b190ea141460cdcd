import { Injectable } from '@nestjs/common';
import { loadDeployment } from '../../../projections/deployments/queries.js';
import { ViewRunner } from '../../../projections/runner.js';
import { Database } from '../../database/database.js';
import {
  type Answer,
  type Command,
  decide,
  type DeploymentState,
  emptyProject,
  evolve,
  fromSnapshot,
  hasEnded,
  type ProjectEvent,
  type ProjectSnapshot,
  type ProjectState,
  projectStream,
  toSnapshot,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { Control } from '../access/control.js';
import { requirePlace } from '../access/scope.js';
import type { Caller } from '../http/endpoint.js';
import type { StreamKind } from '../streams/stream-kind.js';
import type { StreamWriter } from '../streams/stream-writer.js';
import { Writers } from '../streams/writers.js';
import { Uptime } from '../uptime.js';

const CACHE_BYTES = 64 * 1024 * 1024;
const KEYS_PER_ITEM = 4;

const projectKind: StreamKind<ProjectState, ProjectEvent> = {
  stream: projectStream,
  empty: emptyProject,
  evolve,
  size: ({ environments, active, recentlyEnded, keys }) =>
    1 + environments.size + active.size + recentlyEnded.length + Math.ceil(keys.byHash.size / KEYS_PER_ITEM),
  toSnapshot,
  fromSnapshot: (snapshot) => fromSnapshot(snapshot as ProjectSnapshot),
};

export type FinalAnswer = Exclude<Answer, { kind: 'recall' }>;

interface DecideOptions {
  /** Only asks what the answer would be, and appends nothing. */
  readonly isTrial?: boolean;
  readonly recalled?: DeploymentState | null;
}

/** Runs the domain's commands on projects' streams. Every handler of this folder goes through it. */
@Injectable()
export class Projects {
  private readonly writer: StreamWriter<ProjectState, ProjectEvent>;
  private readonly listeners: ((events: readonly ProjectEvent[]) => void)[] = [];

  constructor(
    writers: Writers,
    uptime: Uptime,
    private readonly control: Control,
    private readonly clock: Clock,
    private readonly views: ViewRunner,
    private readonly database: Database,
  ) {
    this.writer = writers.create({
      kind: projectKind,
      cacheBytes: CACHE_BYTES,
      prepare: () => control.whenFresh()?.then(() => uptime.whenFresh()) ?? uptime.whenFresh(),
      onConfirmed: (events) => this.listeners.forEach((listener) => listener(events)),
    });
  }

  /** Hears of the events that this replica has appended. */
  onAppended(listener: (events: readonly ProjectEvent[]) => void): void {
    this.listeners.push(listener);
  }

  async decide(
    caller: Caller,
    project: string,
    command: Command,
    { isTrial, recalled }: DecideOptions = {},
  ): Promise<FinalAnswer> {
    const { principal, requestId, deadline } = caller;
    const answer = await this.writer.execute(project, deadline, (state) => {
      const { freezes } = this.control.state;
      const context = {
        now: this.clock.now(),
        resumedAt: this.clock.resumedAt(),
        freezes,
        requestId,
        principal: principal.name,
        recalled,
      };
      const decision = decide(state, command, context);
      // A deployment's path does not name its environment, so only now can that be checked against the scope.
      if ('deployment' in decision.answer)
        requirePlace(principal, undefined, decision.answer.deployment?.environment);
      return isTrial ? { events: [], state, answer: decision.answer } : decision;
    });
    if (answer.kind !== 'recall') return answer;

    // The stream has confirmed that the deployment is not active, and an ended one never comes back to life.
    await this.views.catchUp();
    const found = await loadDeployment(this.database, project, answer.deploymentId);
    return this.decide(caller, project, command, {
      isTrial,
      recalled: found && hasEnded(found) ? found : null,
    });
  }
}
