import type { Command } from 'commander';
import { print } from '../output.js';
import { eventCount, withProgress } from '../progress.js';

export function define(command: Command): void {
  command
    .addHelpText(
      'after',
      '\nIt reads the same variables as serve. Replicas can keep serving; an embedded server must be stopped first.',
    )
    .action(async () => {
      const { rebuild } = await import('../../server/maintenance/rebuild.js');
      const events = await withProgress((show) =>
        rebuild(process.env, (folded) => show(`Folded ${eventCount(folded)}`)),
      );
      print(`Rebuilt the views from ${eventCount(events)}.`);
    });
}
