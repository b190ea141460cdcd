import type { Command } from 'commander';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { withExamples } from '../options.js';
import { printResult } from '../output.js';

export function define(command: Command): void {
  command.argument('<name>', 'the freeze, as `freezes` lists it');
  withExamples(command, 'shiplock unfreeze incident');
  withConnection(command).action(async (name: string, options: ConnectOptions) => {
    const freeze = await connect(options).liftFreeze(name);
    printResult({ freeze }, options, `Freeze ${freeze.name} is lifted.`);
  });
}
