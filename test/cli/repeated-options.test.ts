import type { Command, Option } from 'commander';
import { COMMANDS } from '../../src/cli/commands/index.js';
import { createProgram } from '../../src/cli/program.js';

const VALUES = ['5', '{}', 'fri 16:00-mon 08:00', 'at=failed', 'at=time'];

function acceptedValue({ argChoices, parseArg, flags }: Option) {
  const value = (argChoices ?? VALUES).find((text) => {
    try {
      parseArg?.(text, undefined);
      return true;
    } catch {
      return false;
    }
  });
  if (value === undefined) throw new Error(`Add a value that ${flags} accepts to VALUES.`);
  return value;
}

const withSubcommands = (command: Command): Command[] => [
  command,
  ...command.commands.flatMap(withSubcommands),
];

async function commandsOf(name: string) {
  const program = await createProgram(name);
  return withSubcommands(program.commands.find((command) => command.name() === name)!);
}

const names = Object.values(COMMANDS).flatMap(Object.keys);

test('in every command, an option that is given twice counts twice or is refused', async () => {
  const outcomes: Record<string, string> = {};
  for (const name of names) {
    for (const command of await commandsOf(name)) {
      command.configureOutput({ outputError: () => {} });
      for (const option of command.options.filter(({ required, optional }) => required || optional)) {
        const give = () => {
          command.parseOptions([option.long!, acceptedValue(option)]);
          return command.getOptionValue(option.attributeName());
        };
        const once = give();
        let outcome;
        try {
          const twice = give();
          outcome = Array.isArray(twice) && twice.length === 2 * once.length ? 'counted' : 'lost';
        } catch (error: any) {
          outcome = error.message;
          if (outcome === `option '${option.flags}' takes one value, but was given more than once`)
            outcome = 'refused';
        }
        outcomes[`${command.name()} ${option.long}`] = outcome;
      }
    }
  }
  expect(Object.entries(outcomes).filter(([, outcome]) => !/^(counted|refused)$/.test(outcome))).toEqual([]);
  expect(outcomes).toMatchObject({
    'freeze --project': 'refused',
    'run --environment': 'refused',
    'create --role': 'refused',
    'create --project': 'counted',
    'deployments --status': 'counted',
  });
});
