import type { Erasure } from '../contract/index.js';
import { count } from './quantities.js';

export const ERASURE_WARNING =
  'This erases its deployments, audit log, statistics and deploy logs, and releases its slugs. It cannot be undone.';

/** What an erasure has done, and what it has not. */
export function describeErasure({ project, events, slugs, finished, needsScavenge }: Erasure): string[] {
  return [
    `${project} is erased, with ${count(events, 'event')} and ${count(slugs.length, 'slug')}.`,
    ...(finished ? [] : ['Its data is still being removed. That finishes by itself.']),
    ...(needsScavenge ? ['EventStoreDB keeps the bytes until its next scavenge.'] : []),
    'Earlier backups, webhooks already sent and disk pages not yet reused still hold its data.',
  ];
}
