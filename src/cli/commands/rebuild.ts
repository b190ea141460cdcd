import type { Command } from 'commander';
import { print } from '../output.js';

export function define(command: Command): void {
  command
    .addHelpText(
      'after',
      '\nIt reads the same variables as serve. Replicas can keep serving; an embedded server must be stopped first.',
    )
    .action(async () => {
      const { rebuild } = await import('../../server/maintenance/rebuild.js');
      const events = await rebuild(process.env, () => {});
      print(`Rebuilt the views from ${events.toLocaleString('en')} events.`);
    });
}
