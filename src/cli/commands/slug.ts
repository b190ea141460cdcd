import type { Command } from 'commander';
import type { ReservedSlug, SlugsQuery } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { shortTime } from '../describe.js';
import { listAll } from '../list-all.js';
import { withExamples } from '../options.js';
import { type Cell, printList, printResult } from '../output.js';

const ACTIONS = [
  ['reserve', 'reserveSlug', 'Give a slug to a project, to bring in an existing app'],
  ['release', 'releaseSlug', 'Free a slug that is not in use'],
] as const;

const COLUMNS: Record<string, (slug: ReservedSlug) => Cell> = {
  SLUG: ({ slug }) => slug,
  RESERVED: ({ reservedAt }) => shortTime(reservedAt),
  BY: ({ reservedBy }) => reservedBy,
};

export function define(command: Command): void {
  withExamples(
    command,
    'shiplock slug list acme/shop',
    'shiplock slug reserve acme/shop shop',
    'shiplock slug release acme/shop shop',
  );
  const list = command.command('list').description("List a project's slugs").argument('<project>');
  withConnection(list).action(async (project: string, options: ConnectOptions) => {
    const shiplock = connect(options);
    const slugs = listAll((page: SlugsQuery) => shiplock.listSlugs(project, page), {});
    await printList(slugs, options, COLUMNS, 'No slugs.');
  });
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
