import type { Erasure } from '../contract/index.js';
import { count } from './quantities.js';

export const ERASURE_WARNING =
  'This erases its deployments, audit log, statistics and deploy logs, releases its slugs, and revokes its tokens. It cannot be undone.';

const KINDS = ['tokens', 'freezes', 'policies'] as const;

/** What an erasure has done, and what it has not. */
export function describeErasure(erasure: Erasure): string[] {
  const { project, events, slugs, ended, remaining, finished, needsScavenge } = erasure;
  const policies = ended.policies === 1 ? '1 policy' : `${ended.policies} policies`;
  const remainingNames = KINDS.filter((kind) => remaining[kind]?.length).map(
    (kind) => `These ${kind} also apply to a new project of this name: ${remaining[kind]!.join(', ')}.`,
  );
  return [
    `${project} is erased, with ${count(events, 'event')} and ${count(slugs.length, 'slug')}.`,
    ...(KINDS.some((kind) => ended[kind] > 0)
      ? [
          `${count(ended.tokens, 'token')} lost access to it. ${count(ended.freezes, 'freeze')} and ${policies} ended with it.`,
        ]
      : []),
    ...remainingNames,
    ...(finished ? [] : ['Its data is still being removed. That finishes by itself.']),
    ...(needsScavenge ? ['EventStoreDB keeps the bytes until its next scavenge.'] : []),
    'Earlier backups, webhooks already sent and disk pages not yet reused still hold its data.',
  ];
}
