import { randomInt } from 'node:crypto';
import { Command, Option } from 'commander';
import { MUTATIONS } from './mutations.js';
import { simulate } from './simulate.js';

const {
  seed: firstSeed,
  commands,
  without,
} = new Command('npm run simulate --')
  .option('--seed <number>', 'the first seed; the next run takes the next', Number, randomInt(2 ** 31))
  .option('--commands <number>', 'go on until this many have been sent', Number, 50_000)
  .addOption(
    new Option('--without <safeguard>', 'take one out, which must fail').choices(Object.keys(MUTATIONS)),
  )
  .parse()
  .opts();

if (without) MUTATIONS[without]!();
const total = { seeds: 0, commands: 0, events: 0, faults: 0 };
do {
  const seed = firstSeed + total.seeds++;
  // Said first, so that even a crash or a hang names its seed.
  process.stdout.write(`Seed ${seed}: `);
  const run = await simulate(seed);
  console.log(`${run.commands} commands, ${run.events} events, ${run.faults} faults, digest ${run.digest}`);
  if (run.failures.length > 0) {
    console.log(
      `${run.failures.join('\n')}\nTo repeat it: npm run simulate -- --seed ${seed} --commands 1${without ? ` --without ${without}` : ''}`,
    );
    process.exit(1);
  }
  for (const count of ['commands', 'events', 'faults'] as const) total[count] += run[count];
} while (total.commands < commands);
console.log(
  `All guarantees held: ${total.seeds} seeds, ${total.commands} commands, ${total.events} events, ${total.faults} faults.`,
);
