import { raw, type Sql } from 'sql-template-tag';
import type { Measure } from '../src/contract/index.js';
import type { AnyEvent, DeploymentState, EnvironmentState } from '../src/domain/index.js';
import type { Position } from '../src/store/event-store.js';
import type { Actor } from './audit/actor.js';

/** The schema that readers query. Rebuilds and checks fill another and compare or swap. */
export const VIEWS = 'shiplock_views';

export const view = (table: string): Sql => raw(`${VIEWS}.${table}`);

/** An event with what folding it revealed. */
export interface FoldedEvent {
  /** Its number in the whole log, from 1. It is the same in every store and after every rebuild. */
  readonly seq: number;
  readonly position: Position;
  readonly revision: number;
  readonly event: AnyEvent;
  readonly actor: Actor | null;
  /** Its environment just before it, if it has one. */
  readonly before?: EnvironmentState;
}

export interface ChangedDeployment {
  /** The number of the first event in this page that is about it; stored only when the row is new. */
  readonly seq: number;
  readonly deployment: DeploymentState;
}

/** One thing that statistics count. */
export interface Observation {
  readonly measure: Measure;
  readonly ms?: number;
}

/** An observation, with the event at which it was made. */
export interface SampleRow extends Observation {
  readonly seq: number;
  readonly at: string;
  readonly project: string;
  readonly environment: string;
  /** Null for a rejection, which is the event itself. */
  readonly deploymentId: string | null;
}

/** What one page of the log changed, with each environment and deployment once, in its last state. */
export interface Changes {
  readonly events: readonly FoldedEvent[];
  readonly environments: readonly EnvironmentState[];
  readonly deployments: readonly ChangedDeployment[];
  readonly samples: readonly SampleRow[];
}

export interface View {
  readonly table: string;
  /** The columns that tell its rows apart. */
  readonly key: readonly string[];
  /** The SQL for its tables, with only the indexes that `write` needs. */
  create(schema: string): string;
  /** The indexes that readers need, each from its table's name on. A rebuild adds them last, which is faster. */
  readonly indexes: readonly string[];
  write(schema: string, changes: Changes): Iterable<Sql>;
}
