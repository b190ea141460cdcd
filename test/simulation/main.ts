import { randomInt } from 'node:crypto';
import { Command, Option } from 'commander';
import { KEPT_BY, MUTATIONS } from './mutations.js';
import { POLICY_MUTATIONS } from './policy-mutations.js';
import { hasPolicies, simulate } from './simulate.js';

const {
  seed: firstSeed,
  without,
  seconds,
  commands = without ? 500_000 : 50_000,
} = new Command('npm run simulate --')
  .option('--seed <number>', 'the first seed; the next run takes the next', Number, randomInt(2 ** 31))
  .option(
    '--commands <number>',
    'go on until this many have been sent (50000, or 500000 with --without)',
    Number,
  )
  .option('--seconds <number>', 'the virtual time for which each seed meets faults', Number, 60)
  .addOption(
    new Option('--without <safeguard>', 'take one out, and go on until its guarantee breaks').choices(
      Object.keys(MUTATIONS),
    ),
  )
  .parse()
  .opts();

if (without) MUTATIONS[without]!();
const total = { seeds: 0, commands: 0, events: 0, faults: 0 };
let seed = firstSeed - 1;
do {
  seed++;
  if (without in POLICY_MUTATIONS && !hasPolicies(seed)) seed++;
  total.seeds++;
  // Said first, so that even a crash or a hang names its seed.
  process.stdout.write(`Seed ${seed}: `);
  const run = await simulate(seed, 1000 * seconds);
  console.log(`${run.commands} commands, ${run.events} events, ${run.faults} faults, digest ${run.digest}`);
  // Without a safeguard, other checks may fail first. That does not show that its own guarantee notices.
  if (run.failures.some((failure) => !without || failure.startsWith(`${KEPT_BY[without]}: `))) {
    console.log(
      `${run.failures.join('\n')}\nTo repeat it: npm run simulate -- --seed ${seed} --seconds ${seconds} --commands 1${without ? ` --without ${without}` : ''}`,
    );
    process.exit(1);
  }
  for (const count of ['commands', 'events', 'faults'] as const) total[count] += run[count];
} while (total.commands < commands);
const verdict = without
  ? `"${KEPT_BY[without]}" never noticed the missing ${without}`
  : 'All guarantees held';
console.log(
  `${verdict}: ${total.seeds} seeds, ${total.commands} commands, ${total.events} events, ${total.faults} faults.`,
);
if (without) process.exitCode = 2;
