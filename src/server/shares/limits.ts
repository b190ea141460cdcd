import { LIMITS } from '../../contract/index.js';

const [KIB, MIB] = [1024, 1024 * 1024];

/** How much of something one token may hold when it is alone on a replica, and how much all tokens may hold together. */
export interface SharedLimit {
  readonly perToken: number;
  readonly total: number;
}

/** Everything on a replica that tokens compete for. */
export const SHARED_LIMITS = {
  feeds: { perToken: LIMITS.openFeeds, total: 2500 },
  /** Queries for feeds that are behind. */
  feedPages: { perToken: 1, total: 2 },
  waits: { perToken: 10_000, total: 12_500 },
  /** Deployments being fetched by their id, which share queries. */
  deploymentLoads: { perToken: 100, total: 200 },
  /** Other reads being answered. PostgreSQL's pool for searches has a connection for each. */
  reads: { perToken: 4, total: 6 },
  /** An export keeps a page of its events in memory for as long as its client takes. */
  exports: { perToken: 4, total: 8 },
  /** A trial of policies keeps its deployments in memory, and computes between the replica's other work. */
  trials: { perToken: 1, total: 2 },
  unreadBytes: { perToken: 32 * MIB, total: 64 * MIB },
  /** Each takes one of the connections that heartbeats use. */
  workerAnnouncements: { perToken: 2, total: 3 },
  /** Writes of deploy logs, which must leave connections for the views. */
  logWrites: { perToken: 2, total: 3 },
  unstoredLogBytes: { perToken: 8 * MIB, total: 16 * MIB },
  /** The text of batches that have not been answered. */
  batchBytes: { perToken: 2 * MIB, total: 4 * MIB },
  undecidedPublishBytes: { perToken: 8 * MIB, total: 16 * MIB },
  /** The part of those that is being decided and stored, which is all that a heartbeat can find ahead of it. */
  decidingPublishBytes: { perToken: 512 * KIB, total: 768 * KIB },
} satisfies Record<string, SharedLimit>;
