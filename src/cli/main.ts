#!/usr/bin/env node
import { CommanderError } from 'commander';
import { complaintOf, EXIT, exitCodeOf } from './exit.js';
import { tell } from './output.js';
import { createProgram } from './program.js';

// A reader that has had enough, such as `head`, is no failure; and a lost terminal must not strand a claim.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') tell(`Cannot write the output: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? (process.exitCode ?? EXIT.ok) : EXIT.failed);
});
process.stderr.on('error', () => undefined);

async function main(): Promise<void> {
  const [first, second] = process.argv.slice(2);
  const program = await createProgram(first === 'help' ? second : first);
  await program.parseAsync();
}

// The client package has the CLI as CommonJS, which has no top-level await.
main().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  } else {
    tell(complaintOf(error));
    process.exitCode = exitCodeOf(error);
  }
});
