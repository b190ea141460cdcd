import type { Command } from 'commander';
import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { INPUT_LIMITS } from '../../replay/input-limits.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { CliError, EXIT } from '../exit.js';
import { pastTime, withExamples } from '../options.js';
import { inertJsonText, tell, write } from '../output.js';
import { withProgress } from '../progress.js';

interface Options extends ConnectOptions {
  readonly environment?: string;
  readonly since?: string;
  readonly until?: string;
  readonly output?: string;
}

export function define(command: Command): void {
  command
    .description(
      "Write a project's state at one time and its events up to another, with no secrets, for replay.",
    )
    .argument('<project>')
    .option('--since <time>', 'an ISO 8601 time, or a time ago such as 2h; default the beginning', pastTime)
    .option('--until <time>', 'as --since; default now', pastTime)
    .option('-e, --environment <name>', 'only this environment')
    .option('-o, --output <file>', 'default, standard output');
  withExamples(
    command,
    'shiplock export shop --since 2h -o incident.jsonl',
    'shiplock export shop | shiplock replay -',
  );
  withConnection(command, { json: false }).action(async (project: string, options: Options) => {
    const { environment, since, until, output } = options;
    const pieces = connect(options).exportIncident(project, { environment, since, until });
    let bytes = 0;
    async function* counted(show?: (text: string) => void): AsyncGenerator<string> {
      for await (const piece of pieces) {
        bytes += Buffer.byteLength(piece);
        show?.(`Exported ${(bytes / 1e6).toFixed(1)} MB`);
        yield inertJsonText(piece);
      }
    }
    if (output) await withProgress((show) => save(counted(show), output));
    else for await (const piece of counted()) await write(piece);
    if (bytes > INPUT_LIMITS.bytes)
      tell(`Replay takes at most ${INPUT_LIMITS.bytes / 1e6} MB. To replay this, export a shorter time.`);
  });
}

/** A failed export leaves an earlier file of that name as it was. */
async function save(text: AsyncIterable<string>, file: string): Promise<void> {
  const draft = `${file}.${process.pid}.part`;
  try {
    await pipeline(text, createWriteStream(draft));
    await rename(draft, file);
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    throw syscall ? new CliError(`Cannot write ${file} (${code}).`, EXIT.failed) : error;
  } finally {
    await rm(draft, { force: true });
  }
}
