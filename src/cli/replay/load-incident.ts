import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import {
  checkSize,
  decodeText,
  type Incident,
  InputError,
  readIncident,
  type ReadOptions,
} from '../../replay/index.js';
import { CliError, EXIT } from '../exit.js';
import { tell } from '../output.js';

/** Reads a file, or standard input for `-`. Text above the header is shown, so that none is skipped in silence. */
export async function loadIncident(file: string, options: ReadOptions): Promise<Incident> {
  try {
    const incident = readIncident(await readText(file), options);
    for (const note of incident.notes) tell(`Note in the file: ${note}`, 'dim');
    return incident;
  } catch (error) {
    const name = file === '-' ? 'Standard input' : file;
    if (error instanceof InputError) throw new CliError(`${name}: ${error.message}`);
    const { code, syscall } = error as NodeJS.ErrnoException;
    throw syscall ? new CliError(`Cannot read ${name} (${code}).`, EXIT.notFound) : error;
  }
}

async function readText(file: string): Promise<string> {
  if (file !== '-') checkSize((await stat(file)).size);
  const chunks: Buffer[] = [];
  let bytes = 0;
  // A pipe does not know its size, so it is counted as it comes.
  for await (const chunk of (file === '-'
    ? process.stdin
    : createReadStream(file)) as AsyncIterable<Buffer>) {
    checkSize((bytes += chunk.length));
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}
