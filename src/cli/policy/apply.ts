import type { Command } from 'commander';
import type { ApplyPoliciesAnswer, Shiplock } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { withExamples } from '../options.js';
import { print, printJson } from '../output.js';
import { printChange } from './print-changes.js';
import { readPolicyFile } from './read-policy-file.js';

interface Options extends ConnectOptions {
  readonly dryRun?: boolean;
  readonly prune?: boolean;
  readonly ifUnchanged?: string;
}

/** Each takes a call. */
const MOST_CHECKED = 100;

export function defineApply(command: Command): void {
  command
    .description('Show how a file differs from the stored policies, and apply all of it or none')
    .argument('<file>', 'YAML or JSON')
    .option('--dry-run', 'only show the difference')
    .option('--prune', 'also remove each policy that you may change and that is not in the file')
    .option('--if-unchanged <fingerprint>', 'apply nothing if the policies have changed since that dry run');
  withExamples(
    command,
    'shiplock policy apply policies.yaml --dry-run',
    'shiplock policy apply policies.yaml --prune',
  );
  withConnection(command).action(async (file: string, options: Options) => {
    const { dryRun = false, prune, ifUnchanged, json } = options;
    const { policies } = readPolicyFile(file);
    const shiplock = connect(options);
    const plan = await shiplock.applyPolicies({ policies, prune, ifUnchanged, dryRun: true });
    const named = new Set([...policies, ...plan.changes].map(({ name }) => name));
    const kept = (await shiplock.listPolicies())
      .filter(({ name, mayChange }) => mayChange && !named.has(name))
      .map(({ name }) => name);
    const unmatched = await findUnmatched(shiplock, plan);
    if (!json) printPlan(plan, kept, unmatched);

    const applies = !dryRun && plan.changes.length > 0;
    // The fingerprint makes sure that what is applied is what was shown.
    const result = applies
      ? await shiplock.applyPolicies({ policies, prune, ifUnchanged: plan.fingerprint })
      : plan;
    if (json) printJson({ ...result, kept, unmatched, applied: applies });
    else if (applies) print('Applied.', 'green');
    else if (plan.changes.length > 0)
      print(`Nothing was applied. To apply just this later, add --if-unchanged ${plan.fingerprint}`);
  });
}

/** The new or changed policies that cover no environment. With a misspelt pattern, a policy would protect nothing. */
async function findUnmatched(shiplock: Shiplock, { changes }: ApplyPoliciesAnswer): Promise<string[]> {
  const unmatched: string[] = [];
  for (const { name, project, environment } of changes
    .flatMap(({ after }) => after ?? [])
    .slice(0, MOST_CHECKED)) {
    const { items } = await shiplock.listEnvironments({ project, environment, limit: 1 });
    if (items.length === 0) unmatched.push(name);
  }
  return unmatched;
}

function printPlan(
  { changes, unchanged }: ApplyPoliciesAnswer,
  kept: readonly string[],
  unmatched: readonly string[],
): void {
  for (const change of changes) {
    printChange(change);
    print();
  }
  if (kept.length > 0)
    print(`Not in the file, and kept: ${kept.join(', ')}. --prune removes them.`, 'yellow');
  if (unmatched.length > 0)
    print(
      `No environment exists yet for: ${unmatched.join(', ')}. Check the spelling of the patterns.`,
      'yellow',
    );
  const added = changes.filter(({ before }) => !before).length;
  const removed = changes.filter(({ after }) => !after).length;
  const changed = changes.length - added - removed;
  print(`${added} to add, ${changed} to change, ${removed} to remove, ${unchanged} unchanged.`);
}
