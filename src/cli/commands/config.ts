import type { Command } from 'commander';
import { loadConfig } from '../../config/config.js';
import { YamlError } from '../../config/read-yaml.js';
import { CliError } from '../exit.js';
import { withExamples } from '../options.js';
import { print, tell } from '../output.js';

export function define(command: Command): void {
  withExamples(command, 'shiplock config check shiplock.yml');
  command
    .command('check')
    .description('Check a configuration file as a start does. It needs no server, and contacts no provider.')
    .argument('[file]', 'by default, the one that SHIPLOCK_CONFIG names')
    .action((file: string | undefined = process.env.SHIPLOCK_CONFIG?.trim()) => {
      if (!file) throw new CliError('Give the file, or set SHIPLOCK_CONFIG.');
      const unset = new Set<string>();
      try {
        loadConfig(file, process.env, (name) => unset.add(name));
      } catch (error) {
        throw error instanceof YamlError ? new CliError(error.message) : error;
      }
      print(`${file} is valid.`);
      // A laptop or a pull request has none of the server's secrets.
      if (unset.size > 0)
        tell(
          `The server also needs these variables, which are not set here: ${[...unset].join(', ')}.`,
          'yellow',
        );
    });
}
