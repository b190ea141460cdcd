import { randomInt } from 'node:crypto';
import { Argument, Command } from 'commander';
import { SCENARIOS } from './scenarios.js';
import { Trial } from './trial.js';

const LONGEST_SCENARIO_MS = 20 * 60_000;

const command = new Command('npm run chaos --')
  .addArgument(new Argument('[scenarios...]', 'default, all').choices(Object.keys(SCENARIOS)))
  .option('--seed <number>', 'chooses the faults, though not their timing', Number, randomInt(2 ** 31))
  .parse();
const { seed } = command.opts();

let wasInterrupted = false;
const interrupted = new Promise<never>((_, reject) => {
  const interrupt = () => ((wasInterrupted = true), reject(new Error('It was interrupted.')));
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
});

console.log(`Seed ${seed}`);
let failed = 0;
for (const name of command.args.length > 0 ? command.args : Object.keys(SCENARIOS)) {
  const { lacks, run } = SCENARIOS[name]!;
  if (lacks) console.log(`left out ${name}: it needs ${lacks}`);
  if (lacks || wasInterrupted) continue;
  const trial = new Trial(seed);
  const startedAt = performance.now();
  const overdue = new Promise<never>((_, reject) =>
    setTimeout(reject, LONGEST_SCENARIO_MS, 'It ran out of time.'),
  );
  try {
    const summary = await Promise.race([run(trial), overdue, interrupted]);
    console.log(`passed ${name} in ${Math.round((performance.now() - startedAt) / 1000)} s: ${summary}`);
  } catch (error) {
    failed++;
    console.log(`FAILED ${name}:`, error);
  } finally {
    await trial.end();
  }
}
process.exit(failed > 0 ? 1 : 0);
