#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { COMMANDS } from './commands/index.js';
import { complaintOf, EXIT, exitCodeOf } from './exit.js';
import { tell } from './output.js';

const { version } = createRequire(import.meta.url)('shiplock/package.json') as { version: string };

const program = new Command('shiplock')
  .description('One deploy at a time, and the truth for everyone else.')
  .version(version)
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({
    outputError: (text) =>
      tell(
        text
          .trim()
          .replace(/^error: /, '')
          .replaceAll('\n', ' '),
      ),
  })
  .addHelpText(
    'after',
    `
Examples:
  shiplock serve
  shiplock run shop -- ./deploy.sh
  shiplock status shop

Set SHIPLOCK_URL and SHIPLOCK_TOKEN to use a server on another machine.`,
  );

// A reader that has had enough, such as `head`, is no failure; and a lost terminal must not strand a claim.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') tell(`Cannot write the output: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? (process.exitCode ?? EXIT.ok) : EXIT.failed);
});
process.stderr.on('error', () => undefined);

try {
  const [first, second] = process.argv.slice(2);
  const wanted = first === 'help' ? second : first;
  for (const [group, commands] of Object.entries(COMMANDS)) {
    for (const [name, [summary, load]] of Object.entries(commands)) {
      const command = program.command(name).helpGroup(`${group}:`).summary(summary).description(summary);
      if (name === wanted) (await load()).define(command);
    }
  }
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  } else {
    tell(complaintOf(error));
    process.exitCode = exitCodeOf(error);
  }
}
