import type { Reading } from './logs/reading.js';

/** The input cannot be replayed. The message says where, why and what to do. */
export class InputError extends Error {
  override readonly name = 'InputError';
  /** The message without its command-line advice, for a page that has controls instead. */
  readonly problem: string;
  /** How the columns of a log were understood, if the reader came that far. */
  reading?: Reading;

  /**
   * @param where A line number, or words such as `Item 3`.
   * @param advice The option of `shiplock replay` that solves it.
   */
  constructor(
    cause: string,
    where?: number | string,
    readonly advice?: string,
  ) {
    const problem =
      where === undefined ? cause : `${typeof where === 'number' ? 'Line ' : ''}${where}: ${cause}`;
    super(advice ? `${problem} ${advice}` : problem);
    this.problem = problem;
  }
}

export function parseJson(text: string, line?: number): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`This is not valid JSON (${(error as Error).message}).`, line);
  }
}
