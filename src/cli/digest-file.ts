import { readFile, stat } from 'node:fs/promises';
import { Digest } from '../contract/digests.js';
import { CliError, EXIT } from './exit.js';

/** Room for a million streams. */
const MOST_BYTES = 300 * 1024 * 1024;

export async function readDigestFile(file: string): Promise<Digest> {
  const refuse = (cause: string): CliError =>
    new CliError(`${file} is not a whole digest, as "shiplock digest" prints it: ${cause}.`);
  let value: unknown;
  try {
    if ((await stat(file)).size > MOST_BYTES) throw refuse('it is too large');
    value = JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    if (error instanceof SyntaxError) throw refuse('it is cut off, or is not JSON in UTF-8');
    const { code, syscall } = error as NodeJS.ErrnoException;
    throw syscall ? new CliError(`Cannot read ${file} (${code}).`, EXIT.notFound) : error;
  }
  const { data: digest, error } = Digest.safeParse(value);
  if (!digest) {
    const { path, message } = error.issues[0]!;
    throw refuse(path.length > 0 ? `"${path.join('.')}": ${message}` : message);
  }
  const listed = digest.streams.reduce((sum, { events }) => sum + events, 0);
  if (listed !== digest.events)
    throw refuse(`it counts ${digest.events} events, and its streams have ${listed}`);
  if (listed === 0 || !digest.lastEventId) throw refuse('it covers no event');
  return digest;
}
