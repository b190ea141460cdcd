import { LRUCache } from 'lru-cache';
import { environmentKey } from '../src/collections/environment-key.js';
import type { Queryable } from '../src/database/database.js';
import {
  type AnyEvent,
  type DeploymentState,
  emptyEnvironment,
  type EnvironmentEvent,
  type EnvironmentState,
  evolveDeployment,
  evolveEnvironment,
  followsTheEnd,
  isEnvironmentEvent,
  noteFailures,
} from '../src/domain/index.js';
import { footprint } from '../src/runtime/footprint.js';
import { isPlaceholder } from '../src/store/erased-events.js';
import type { StoredEvent } from '../src/store/event-store.js';
import { actorOf } from './audit/actor.js';
import { loadDeployments } from './deployments/queries.js';
import { loadEnvironments } from './environments/queries.js';
import { keyOf } from './environments/stored.js';
import type { Quarantine } from './quarantine.js';
import { readEvent } from './read-event.js';
import { Sampler } from './stats/sampler.js';
import type { ChangedDeployment, Changes, FoldedEvent } from './view.js';

const CACHED_DEPLOYMENTS = 12_000;
const BYTES_PER_DEPLOYMENT = 1500;

/** Counted in plain deployments. */
function weightOf(deployment: DeploymentState | null): number {
  return deployment ? 1 + Math.round(footprint(deployment.metadata) / BYTES_PER_DEPLOYMENT) : 0;
}

/** Folds pages of the log in memory with the domain's own rules, starting from what the views in `schema` hold. */
export class Fold {
  private readonly cache = new LRUCache<string, EnvironmentState>({
    maxSize: CACHED_DEPLOYMENTS,
    sizeCalculation: ({ holder, live, queue }) =>
      queue.reduce((sum, waiter) => sum + weightOf(waiter), 1 + weightOf(holder) + weightOf(live)),
  });

  private readonly sampler: Sampler;

  constructor(private readonly schema: string) {
    this.sampler = new Sampler(schema);
  }

  /** Call it whenever the tables may not hold exactly what this fold has produced. */
  forget(): void {
    this.cache.clear();
  }

  /** The events of a quarantined stream change no state, but are still passed on for the audit view. */
  async page(
    transaction: Queryable,
    stored: readonly StoredEvent[],
    lastSeq: number,
    quarantine: Quarantine,
  ): Promise<Changes> {
    // An erased event keeps its number, and has no row.
    const page = stored.filter((event) => !isPlaceholder(event));
    const seqs = stored.flatMap((event, index) => (isPlaceholder(event) ? [] : lastSeq + index + 1));
    const read = page.map(readEvent);
    const folded = read.filter((_, index) => !(page[index]!.stream in quarantine));
    const environments = await this.environmentsOf(transaction, folded.filter(isEnvironmentEvent));
    const deployments = await this.changedAfterTheirEnd(transaction, folded);

    this.sampler.begin();
    const events = page.map(({ stream, position, revision }, index): FoldedEvent => {
      const event = read[index] as AnyEvent;
      const seq = seqs[index]!;
      // Every reader of the audit view counts on this.
      if (typeof event.data !== 'object' || event.data === null) throw new Error('It has no data.');
      if (!isEnvironmentEvent(event) || stream in quarantine)
        return { seq, position, revision, event, actor: null };

      const key = environmentKey(event);
      const before = environments.get(key) ?? emptyEnvironment(event.project, event.environment);
      const change = evolveEnvironment(before, event, revision);

      const ended = followsTheEnd(event) ? deployments.get(event.data.deploymentId) : undefined;
      const deployment = ended ? evolveDeployment(ended.deployment, event, revision) : change.deployment;
      if (deployment)
        deployments.set(deployment.id, { seq: deployments.get(deployment.id)?.seq ?? seq, deployment });

      const after = noteFailures(change.environment, event, deployment);
      environments.set(key, this.sampler.observe(seq, event, before, after, deployment));
      return { seq, position, revision, event, before, actor: actorOf(event, before, deployment) };
    });

    const samples = await this.sampler.finish(transaction, events, lastSeq);
    for (const [key, environment] of environments) this.cache.set(key, environment);
    return {
      events,
      samples,
      environments: [...environments.values()],
      deployments: [...deployments.values()],
    };
  }

  private async environmentsOf(
    transaction: Queryable,
    events: readonly EnvironmentEvent[],
  ): Promise<Map<string, EnvironmentState>> {
    const found = new Map<string, EnvironmentState>();
    const missing = new Map<string, EnvironmentEvent>();
    for (const event of events) {
      const key = environmentKey(event);
      const cached = this.cache.peek(key);
      if (cached) found.set(key, cached);
      else missing.set(key, event);
    }
    const loaded =
      missing.size > 0 ? await loadEnvironments(transaction, [...missing.values()], this.schema) : [];
    for (const environment of loaded) found.set(keyOf(environment), environment);
    return found;
  }

  /** The deployments that these events change although their environments no longer hold them. */
  private async changedAfterTheirEnd(
    transaction: Queryable,
    events: readonly AnyEvent[],
  ): Promise<Map<string, ChangedDeployment>> {
    const ids = events.filter(followsTheEnd).map((event) => event.data.deploymentId);
    const loaded = ids.length > 0 ? await loadDeployments(transaction, ids, this.schema) : [];
    return new Map(loaded.map((deployment) => [deployment.id, { seq: 0, deployment }]));
  }
}
