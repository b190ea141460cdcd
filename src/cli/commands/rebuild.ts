import type { Command } from 'commander';
import { count } from '../../wording/index.js';
import { print } from '../output.js';
import { withProgress } from '../progress.js';

export function define(command: Command): void {
  command
    .addHelpText(
      'after',
      '\nIt reads the same variables as serve. Replicas can keep serving; an embedded server must be stopped first.',
    )
    .action(async () => {
      const { rebuild } = await import('../../server/maintenance/rebuild.js');
      const events = await withProgress((show) =>
        rebuild(process.env, (folded) => show(`Folded ${count(folded, 'event')}`)),
      );
      print(`Rebuilt the views from ${count(events, 'event')}.`);
    });
}
