import type { Command } from 'commander';
import type { PolicyTrial, TrialCase, TrialEffect } from '../../client/index.js';
import { TRIAL_LIMITS } from '../../contract/index.js';
import { count, describeEffects, duration, who } from '../../wording/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { place, shortTime, what } from '../describe.js';
import { pastTime, wholeNumber, withExamples } from '../options.js';
import { print, printJson, printTable } from '../output.js';
import { readPolicyFile } from './read-policy-file.js';

interface Options extends ConnectOptions {
  readonly since?: string;
  readonly until?: string;
  readonly project?: string;
  readonly prune?: boolean;
  readonly limit: number;
}

export function defineTry(command: Command): void {
  command
    .description('Show what a file of policies would have done to past requests. It changes nothing')
    .argument('<file>', 'YAML or JSON')
    .option(
      '--since <time>',
      `an ISO 8601 time, or a time ago; default ${TRIAL_LIMITS.defaultDays}d`,
      pastTime,
    )
    .option('--until <time>', 'as --since; default now', pastTime)
    .option('-p, --project <pattern>', 'only the requests of these projects')
    .option('--prune', 'leave out the locks of the policies that `apply --prune` would remove')
    .option(
      '-n, --limit <count>',
      `cases of each effect, up to ${TRIAL_LIMITS.casesPerEffect}`,
      wholeNumber(0),
      10,
    );
  withExamples(command, 'shiplock policy try policies.yaml --since 30d');
  withConnection(command).action(async (file: string, options: Options) => {
    const { since, until, project, prune } = options;
    const { policies } = readPolicyFile(file);
    const trial = await connect(options).tryPolicies({ policies, prune, since, until, project });
    if (options.json) printJson(trial);
    else printTrial(trial, options.limit);
  });
}

function printTrial(trial: PolicyTrial, limit: number): void {
  const { since, until, requests, covered, affected, unmatched } = trial;
  print(`Tried on ${count(requests, 'request')} from ${shortTime(since)} to ${shortTime(until)}.`, 'bold');
  if (trial.isPartial)
    print(
      'This is only a part of the period, which has too much for one trial. Try the rest with --since, --until or --project.',
      'yellow',
    );
  print(`The policies cover ${covered} of them, and would have affected ${affected}.`);
  if (unmatched.length > 0) print(`No request is covered by: ${unmatched.join(', ')}.`, 'yellow');
  for (const [effect, text] of describeEffects(trial)) printEffect(trial, effect, text, limit);
  print();
  for (const assumption of trial.assumptions) print(assumption, 'dim');
}

function printEffect(trial: PolicyTrial, effect: TrialEffect, text: string, limit: number): void {
  const total = trial.totals[effect];
  print();
  print(`${count(total, 'request')} ${text}`, 'bold');
  for (const { policy, rule, requests } of trial.causes.filter((cause) => cause.effect === effect))
    print(`  ${requests} by policy ${policy}, rule ${rule}`);
  const cases = trial.cases.filter((each) => each.effect === effect).slice(0, limit);
  if (cases.length === 0) return;
  printTable(null, cases.map(caseRow));
  if (total > cases.length) print(`    and ${total - cases.length} more`, 'dim');
}

function caseRow({ deployment, delayMs, detail }: TrialCase): string[] {
  return [
    `    ${shortTime(deployment.requestedAt)}`,
    place(deployment),
    what(deployment),
    who(deployment),
    delayMs === undefined ? detail : `${duration(delayMs)}. ${detail}`,
  ];
}
