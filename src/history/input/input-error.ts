/** The input cannot be replayed. The message says where, why and what to do. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    cause: string,
    readonly line?: number,
  ) {
    super(line === undefined ? cause : `Line ${line}: ${cause}`);
  }
}

export function parseJson(text: string, line?: number): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`This is not valid JSON (${(error as Error).message}).`, line);
  }
}
