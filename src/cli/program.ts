import { createRequire } from 'node:module';
import { Command } from 'commander';
import { COMMANDS } from './commands/index.js';
import { refuseRepeatedOptions } from './options.js';
import { tell } from './output.js';

const { version } = createRequire(import.meta.url)('shiplock/package.json') as { version: string };

const EXAMPLES = `
Examples:
  shiplock serve
  shiplock run shop -- ./deploy.sh
  shiplock status shop

To use a server on another machine, set SHIPLOCK_URL. Then run "shiplock login", or set SHIPLOCK_TOKEN.`;

/** The program with every command's name. Only the `wanted` command is loaded, which keeps the start quick. */
export async function createProgram(wanted: string | undefined): Promise<Command> {
  const program = new Command('shiplock')
    .description('One deploy at a time, and the truth for everyone else.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text) => tell(text.trim().replace(/^error: /, '')) })
    .addHelpText('after', EXAMPLES);
  for (const [group, commands] of Object.entries(COMMANDS)) {
    for (const [name, [summary, load]] of Object.entries(commands)) {
      const command = program.command(name).helpGroup(`${group}:`).summary(summary).description(summary);
      if (name !== wanted) continue;
      (await load()).define(command);
      refuseRepeatedOptions(command);
    }
  }
  return program;
}
