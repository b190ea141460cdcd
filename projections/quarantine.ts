import { DatabaseUnavailableError } from '../src/database/database.js';
import { projectStream } from '../src/domain/index.js';

/**
 * The streams that the views have stopped folding, each with the cause. Their rows stay as they were and must not be
 * served. It is stored with the checkpoint, so every replica skips the same events, and a rebuild starts with none.
 */
export type Quarantine = Readonly<Record<string, string>>;

const PROJECT_PREFIX = projectStream('');

export function quarantinedProjects(quarantine: Quarantine): string[] {
  return Object.keys(quarantine)
    .filter((stream) => stream.startsWith(PROJECT_PREFIX))
    .map((stream) => stream.slice(PROJECT_PREFIX.length));
}

/** For the operator, and for whoever asks about the stream's project. */
export function describeQuarantine(stream: string, cause: string): string {
  const subject = stream.startsWith(PROJECT_PREFIX)
    ? `project ${stream.slice(PROJECT_PREFIX.length)}`
    : `stream ${stream}`;
  return `The ${subject} is quarantined, and cannot be read until an operator runs "shiplock rebuild". ${cause}`;
}

/** A project's rows do not fit together, as when one has been deleted or edited by hand. */
export class DamagedViewError extends Error {
  override readonly name = 'DamagedViewError';

  constructor(
    readonly project: string,
    message: string,
  ) {
    super(message);
  }
}

/** Data exceptions, broken constraints and exceeded limits. Any other SQL state is about the database or its schema. */
const CAUSED_BY_DATA = /^(22|23|54)/;

/** Whether an error in folding or writing events is their own, and so would not happen with other events. */
export function isCausedByEvents(error: unknown): boolean {
  if (error instanceof DatabaseUnavailableError) return false;
  const { severity, code = '' } = error as { severity?: string; code?: string };
  return severity === undefined || CAUSED_BY_DATA.test(code);
}
