import type { Command } from 'commander';
import { count } from '../../wording/index.js';
import { withConnection } from '../connect.js';
import { CliError } from '../exit.js';
import { takeDigest, WHERE_IT_RUNS } from '../maintenance.js';
import { withExamples } from '../options.js';
import { printJson, tell } from '../output.js';

export function define(command: Command): void {
  command
    .description("Print hashes of the log as it stands. Keep them where the database's owner cannot write.")
    .addHelpText('after', WHERE_IT_RUNS);
  withExamples(command, 'shiplock digest > digest.json', 'shiplock verify --digest digest.json');
  withConnection(command, { json: false }).action(async () => {
    const digest = await takeDigest(command);
    // Most likely the settings are wrong, and such a digest would pass against any log.
    if (digest.events === 0)
      throw new CliError("The store holds no events. Set the server's variables, or give --url.");
    printJson(digest);
    tell(`The digest covers ${count(digest.events, 'event')} in ${count(digest.streams.length, 'stream')}.`);
  });
}
