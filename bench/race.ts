import type { Contender } from './contenders/contender.js';
import { rate, repeat, type Work } from './load.js';
import { figure, median, printTable, type Result } from './report.js';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const SECONDS = Number(process.env.BENCH_SECONDS ?? 3);
const PROJECTS = 1024;

/** Each client goes round its own share of the projects, so no cycle meets another. */
export function cycles(contender: Pick<Contender, 'cycle'>, clients: number): Work {
  const turns = Array<number>(clients).fill(0);
  return (connection, client) =>
    contender.cycle(connection, `app-${(client + clients * turns[client]!++) % PROJECTS}`);
}

function storm(contender: Contender): Work {
  return (connection) => contender.lose(connection, 'held');
}

const WORKLOADS = {
  cycles: { title: 'Cycles/s, 64 at once', clients: 64, work: cycles },
  storm: { title: 'Storm answers/s, 64 at once', clients: 64, work: storm },
  alone: { title: 'Cycles/s, one at a time', clients: 1, work: cycles },
};
export type Workload = keyof typeof WORKLOADS;

/** One contender's rate against another's, by the median of the rounds' ratios. Nothing if either did not run. */
export type Ratio = (workload: Workload, ours: string, theirs: string, target?: number) => Result[];

/** Runs the contenders in turn, round after round, and prints them. */
export async function race(
  title: string,
  contenders: Contender[],
  workloads = Object.keys(WORKLOADS) as Workload[],
): Promise<Ratio> {
  const rates = new Map<string, number[]>();
  const ratesOf = (workload: Workload, name: string): number[] => rates.get(`${workload} ${name}`) ?? [];
  for (const workload of workloads) {
    const { clients, work } = WORKLOADS[workload];
    if (workload === 'storm') {
      for (const contender of contenders)
        await repeat(contender, 1, (connection) => contender.hold(connection, 'held'), 1);
    }
    // Round 0 warms up. The order turns, so that no one always follows the same rival's clean-up.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const contender of round % 2 ? contenders : contenders.toReversed()) {
        const { name, settle } = contender;
        const measured = await rate(contender, clients, SECONDS, work(contender, clients), settle);
        if (round > 0) rates.set(`${workload} ${name}`, [...ratesOf(workload, name), measured]);
      }
    }
  }
  const range = (samples: number[]): string =>
    `${figure(Math.min(...samples))} to ${figure(Math.max(...samples))}`;
  printTable(
    `${title}: median (range) of ${ROUNDS} rounds of ${SECONDS} s`,
    ['', ...workloads.map((workload) => WORKLOADS[workload].title)],
    contenders.map(({ name }) => [
      name,
      ...workloads
        .map((workload) => ratesOf(workload, name))
        .map((each) => `${figure(median(each))} (${range(each)})`),
    ]),
  );
  return (workload, ours, theirs, target) => {
    const rivals = ratesOf(workload, theirs);
    const ratios =
      rivals.length === 0 ? [] : ratesOf(workload, ours).map((own, round) => own / rivals[round]!);
    if (ratios.length === 0) return [];
    const what = `${WORKLOADS[workload].title}: ${ours} against ${theirs} (${range(ratios)})`;
    return [[what, median(ratios), '×', target ? { over: target } : undefined]];
  };
}
