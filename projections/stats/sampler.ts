import { isRehearsal } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import {
  type DeploymentState,
  type EnvironmentEvent,
  type EnvironmentState,
  followsTheEnd,
  hasEnded,
} from '../../src/domain/index.js';
import type { FoldedEvent, Observation, SampleRow } from '../view.js';
import { FreezeHistory } from './freeze-history.js';
import { type Health, outcomeOf } from './outcomes.js';
import { type EndedWait, observeWait, type Waits, waitsAfter } from './waits.js';

/** An environment with what is still being measured in it, which is stored with it. No decision needs that. */
type MeasuredEnvironment = EnvironmentState & { readonly health?: Health; readonly waits?: Waits };

export function withoutMeasurements({
  health,
  waits,
  ...environment
}: MeasuredEnvironment): EnvironmentState {
  return environment;
}

const COLLISION_CODES = ['publish_in_progress', 'queue_full'];

type Source = Omit<SampleRow, keyof Observation>;

/** Takes the samples of a page while it is folded: call `observe` for each event of an environment, then `finish`. */
export class Sampler {
  private history = new FreezeHistory();
  private samples: SampleRow[] = [];
  private readonly endedWaits = new Map<number, { source: Source; wait: EndedWait }>();

  constructor(private readonly schema: string) {}

  /** Drops what a page that failed has left. */
  begin(): void {
    this.samples = [];
    this.endedWaits.clear();
  }

  /** `after` and `deployment` are as `event` left them. Gives the environment to store. */
  observe(
    seq: number,
    event: EnvironmentEvent,
    before: EnvironmentState,
    after: MeasuredEnvironment,
    deployment: DeploymentState | undefined,
  ): MeasuredEnvironment {
    const { type, at, project, environment } = event;
    if (type === 'DeploymentHeartbeat' || type === 'PublishRequested' || isRehearsal(project)) return after;
    const source = { seq, at, project, environment, deploymentId: deployment?.id ?? null };
    if (event.type === 'PublishRejected') {
      if (before.undecided?.data.kind === 'deploy' && COLLISION_CODES.includes(event.data.code))
        this.add(source, [{ measure: 'rejected' }]);
      return after;
    }

    let { health } = after;
    const waits = waitsAfter(after.waits, after, event);
    if (deployment && !followsTheEnd(event)) {
      const phases = after.waits?.[deployment.id];
      if (phases && !waits?.[deployment.id] && deployment.kind === 'deploy')
        this.endedWaits.set(seq, { source, wait: { phases, deployment, environment: after, event } });
      if (hasEnded(deployment) && deployment.startedAt !== null) {
        const outcome = outcomeOf(deployment, deployment.startedAt, event, health);
        this.add(source, outcome.observations);
        health = outcome.health;
      }
    }
    return health === after.health && waits === after.waits ? after : { ...after, health, waits };
  }

  /** `events` are the whole page, which follows the event numbered `lastSeq`. */
  async finish(
    transaction: Queryable,
    events: readonly FoldedEvent[],
    lastSeq: number,
  ): Promise<SampleRow[]> {
    if (this.history.seq > lastSeq) this.history = new FreezeHistory();
    if (this.endedWaits.size > 0) await this.history.catchUp(transaction, this.schema, lastSeq);
    if (this.history.seq < lastSeq) return this.samples;
    // In the order of the log, so that a wait is judged by the same freezes wherever a page ends.
    for (const { seq, event } of events) {
      this.history.note(seq, event);
      const ended = this.endedWaits.get(seq);
      if (ended) this.add(ended.source, observeWait(ended.wait, this.history));
    }
    return this.samples.sort((left, right) => left.seq - right.seq);
  }

  private add(source: Source, observations: readonly Observation[]): void {
    const { seq, at, project, environment, deploymentId } = source;
    for (const { measure, ms } of observations)
      this.samples.push({ seq, at, project, environment, deploymentId, measure, ms });
  }
}
