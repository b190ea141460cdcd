import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { readEvent } from '../../../projections/read-event.js';
import type { Metadata } from '../../contract/index.js';
import { type DeploymentState, type ProjectEvent, projectStream } from '../../domain/index.js';
import { footprint } from '../../runtime/footprint.js';
import { StoreUnavailableError } from '../../store/errors.js';
import { EventStore } from '../../store/event-store.js';

const CACHE_BYTES = 16 * 1024 * 1024;

/** Gives a deployment back the metadata that its project's state leaves out. An event never changes, so any copy is right. */
@Injectable()
export class RequestMetadata {
  private readonly cache = new LRUCache<string, Metadata>({
    maxSize: CACHE_BYTES,
    sizeCalculation: footprint,
  });

  constructor(private readonly store: EventStore) {}

  remember(events: readonly ProjectEvent[]): void {
    for (const { type, data } of events)
      if (type === 'PublishRequested' && data.deploymentId && data.metadata)
        this.cache.set(data.deploymentId, data.metadata);
  }

  async restore(deployment: DeploymentState, revision: number): Promise<DeploymentState> {
    return {
      ...deployment,
      metadata: this.cache.get(deployment.id) ?? (await this.read(deployment, revision)),
    };
  }

  private async read({ project, id }: DeploymentState, revision: number): Promise<Metadata> {
    const [stored] = await this.store.read(projectStream(project), revision, 1);
    const event = stored && readEvent(stored);
    if (event?.type !== 'PublishRequested' || event.data.deploymentId !== id || !event.data.metadata)
      throw new StoreUnavailableError(`The store no longer has the request of ${id}.`);
    this.remember([event]);
    return event.data.metadata;
  }
}
