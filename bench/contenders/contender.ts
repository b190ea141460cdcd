import type { Connection } from '../connection.js';
import type { Target } from '../load.js';

/** A running lock service. */
export interface Contender extends Target {
  readonly name: string;
  /** Publish, heartbeat, complete. */
  cycle(connection: Connection, project: string): Promise<unknown>;
  /** A publish that wins and keeps its claim. */
  hold(connection: Connection, project: string): Promise<unknown>;
  /** A publish that must lose. */
  lose(connection: Connection, project: string): Promise<unknown>;
  /** Resolves when the work that the answers left behind is done. */
  settle?(): Promise<unknown>;
}

export const REQUEST = { version: '4f2a9c1', actor: 'ci' };
