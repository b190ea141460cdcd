import type { TokenBody } from '../../src/contract/index.js';

/** The deployers' tokens. One person has two, and two persons share a team. */
export const CALLERS = {
  ci: { teams: ['pipelines'] },
  'ci-nightly': {},
  runner: { teams: ['runners'] },
  alice: { person: 'alice@example.com', teams: ['release'] },
  'alice-laptop': { person: 'alice@example.com', teams: ['release'] },
  bob: { person: 'bob@example.com', teams: ['release'] },
  carol: { person: 'carol@example.com' },
} satisfies Record<string, Pick<TokenBody, 'person' | 'teams'>>;

export type CallerName = keyof typeof CALLERS;

export const CALLER_NAMES = Object.keys(CALLERS) as CallerName[];
