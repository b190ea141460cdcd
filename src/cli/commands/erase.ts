import type { Command } from 'commander';
import { createInterface } from 'node:readline';
import { describeErasure, ERASURE_WARNING } from '../../wording/erasure.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { CliError } from '../exit.js';
import { withExamples } from '../options.js';
import { print, printJson, tell } from '../output.js';

interface Options extends ConnectOptions {
  readonly reason: string;
  readonly confirm?: string;
}

export function define(command: Command): void {
  command
    .description(`Erase a project that has no active deployment. ${ERASURE_WARNING}`)
    .argument('<project>')
    .requiredOption('--reason <text>', 'why; it stays in the audit log')
    .option('--confirm <project>', 'the name once more, in place of typing it');
  withExamples(command, 'shiplock erase shop --reason "the customer deleted the app"');
  withConnection(command).action(async (project: string, options: Options) => {
    const shiplock = connect(options);
    if ((options.confirm ?? (await askForName(project))) !== project)
      throw new CliError('The name does not match, so nothing was erased.');
    const erasure = await shiplock.eraseProject(project, { reason: options.reason });
    if (options.json) printJson(erasure);
    else for (const line of describeErasure(erasure)) print(line);
  });
}

async function askForName(project: string): Promise<string | undefined> {
  if (!process.stdin.isTTY)
    throw new CliError('There is no terminal in which to type the name. Give it again with --confirm.');
  tell(ERASURE_WARNING, 'yellow');
  tell(`To erase ${project}, type its name:`);
  const lines = createInterface({ input: process.stdin });
  try {
    for await (const line of lines) return line.trim();
    return undefined;
  } finally {
    lines.close();
  }
}
