import type { Command } from 'commander';
import type { EnvironmentPolicies, ListedPolicy } from '../../client/index.js';
import { describeRules } from '../../wording/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { place, shortTime } from '../describe.js';
import { environmentOption } from '../options.js';
import { type Cell, print, printJson, printList, printTable } from '../output.js';

const COLUMNS: Record<string, (policy: ListedPolicy) => Cell> = {
  NAME: (policy) => policy.name,
  PROJECT: (policy) => policy.project,
  ENVIRONMENT: (policy) => policy.environment,
  KINDS: (policy) => policy.kinds?.join(',') ?? 'all',
  BY: (policy) => policy.by,
  SET: (policy) => shortTime(policy.setAt),
  RULES: (policy) =>
    describeRules(policy)
      .map(([field]) => field)
      .join(', ') || null,
};

export function defineList(command: Command): void {
  withConnection(command.description('List the policies that reach into your scope')).action(
    async (options: ConnectOptions) => {
      await printList(await connect(options).listPolicies(), options, COLUMNS, 'No policies.');
    },
  );
}

export function defineShow(command: Command): void {
  command
    .description('Show which policies apply to an environment, and why')
    .argument('<project>')
    .addOption(environmentOption());
  withConnection(command).action(
    async (project: string, options: ConnectOptions & { environment: string }) => {
      const applying = await connect(options).getEnvironmentPolicies(project, options.environment);
      if (options.json) printJson(applying);
      else printApplying(applying);
    },
  );
}

function printApplying(applying: EnvironmentPolicies): void {
  const { policies } = applying;
  if (policies.length === 0) return print(`No policy applies to ${place(applying)}.`);
  print(`${place(applying)}: a request must meet every policy that covers its kind.`, 'bold');
  for (const policy of policies) {
    const { name, description, project, environment, kinds, by, setAt } = policy;
    print();
    print(`${name}${description ? `: ${description}` : ''}`, 'bold');
    printTable(null, [
      ['  because', `it covers project ${project} and environment ${environment}`],
      ['  kinds', kinds?.join(', ') ?? 'all'],
      ...describeRules(policy).map(([field, text]) => [`  ${field}`, text]),
      ['  set', `by ${by} at ${shortTime(setAt)}`],
    ]);
  }
}
