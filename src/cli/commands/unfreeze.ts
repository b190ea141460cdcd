import type { Command } from 'commander';
import { hasCode, type Shiplock } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { CliError, EXIT } from '../exit.js';
import { withExamples } from '../options.js';
import { printResult, shellWord } from '../output.js';

export function define(command: Command): void {
  command.argument('<name>', 'the freeze, as `freezes` lists it');
  withExamples(command, 'shiplock unfreeze incident');
  withConnection(command).action(async (name: string, options: ConnectOptions) => {
    const shiplock = connect(options);
    const freeze = await shiplock.liftFreeze(name).catch(async (error: unknown) => {
      throw hasCode(error, 'not_found') ? await withFullNames(shiplock, name, error) : error;
    });
    printResult({ freeze }, options, `Freeze ${freeze.name} is lifted.`);
  });
}

/** A deployer's freeze is stored as `PRINCIPAL/NAME`, but its author tells others the name that they typed. */
async function withFullNames(shiplock: Shiplock, name: string, error: Error): Promise<Error> {
  const names = (await shiplock.listFreezes())
    .filter((freeze) => freeze.name.endsWith(`/${name.toLowerCase()}`))
    .map((freeze) => shellWord(freeze.name));
  if (names.length === 0) return error;
  return new CliError(`${error.message} Did you mean ${names.join(' or ')}?`, EXIT.notFound);
}
