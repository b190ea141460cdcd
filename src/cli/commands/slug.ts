import type { Command } from 'commander';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { withExamples } from '../options.js';
import { printResult } from '../output.js';

const ACTIONS = [
  ['reserve', 'reserveSlug', 'Give a slug to a project, to bring in an existing app'],
  ['release', 'releaseSlug', 'Free a slug that is not in use'],
] as const;

export function define(command: Command): void {
  withExamples(command, 'shiplock slug reserve acme/shop shop', 'shiplock slug release acme/shop shop');
  for (const [name, call, description] of ACTIONS) {
    const action = command.command(name).description(description).argument('<project>').argument('<slug>');
    withConnection(action).action(async (project: string, slug: string, options: ConnectOptions) => {
      const answer = await connect(options)[call](project, slug);
      printResult(
        answer,
        options,
        `The slug ${answer.slug} is ${answer.reserved ? 'reserved for' : 'released by'} ${answer.project}.`,
      );
    });
  }
}
