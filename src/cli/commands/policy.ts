import type { Command } from 'commander';
import { policyFileSchema } from '../../contract/policy-schema.js';
import { withExamples } from '../options.js';
import { printJson } from '../output.js';
import { defineApply } from '../policy/apply.js';
import { defineTry } from '../policy/try.js';
import { defineList, defineShow } from '../policy/show.js';

export function define(command: Command): void {
  withExamples(
    command,
    'shiplock policy try policies.yaml --since 30d',
    'shiplock policy apply policies.yaml',
    'shiplock policy show shop -e production',
  );
  defineTry(command.command('try'));
  defineApply(command.command('apply'));
  defineList(command.command('list'));
  defineShow(command.command('show'));
  command
    .command('schema')
    .description('Print the JSON Schema of a policy file, for editors')
    .action(() => printJson(policyFileSchema()));
}
