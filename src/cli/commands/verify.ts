import type { Command } from 'commander';
import { type DigestDifference, firstDifference, rangeOf } from '../../client/digests.js';
import type { Digest, Verification } from '../../client/index.js';
import { count } from '../../wording/index.js';
import { type ConnectOptions, withConnection } from '../connect.js';
import { CliError, EXIT } from '../exit.js';
import { overWholeLog, takeDigest, WHERE_IT_RUNS } from '../maintenance.js';
import { repeatable } from '../options.js';
import { print, printJson, shellWord } from '../output.js';

interface Options extends ConnectOptions {
  readonly digest?: string;
  readonly acceptErased?: readonly string[];
}

const DIFFERENCES: Record<DigestDifference['kind'], string> = {
  changed: 'its events were changed',
  removed: 'events were removed from it',
  inserted: 'events were inserted into it',
  reordered: 'its events have other places in the log',
  erased: 'its project was erased later',
  notYetErased:
    'it has events from before its erasure. They are forged, unless a server has yet to finish that erasure',
};

export function define(command: Command): void {
  command
    .description('Check the guarantees over the whole log, and the views against a fresh fold.')
    .option('--digest <file>', 'first check that the log is unchanged up to this digest')
    .option(
      '--accept-erased <project>',
      'a project that was rightly erased after the digest; can be repeated',
      repeatable((name) => [name]),
    )
    .addHelpText('after', `${WHERE_IT_RUNS} The exit code is 1 for a violation.`);
  withConnection(command).action(async (options: Options) => {
    if (options.acceptErased && options.digest === undefined)
      throw new CliError('--accept-erased needs --digest.');
    const kept =
      options.digest === undefined
        ? undefined
        : await (await import('../digest-file.js')).readDigestFile(options.digest);
    // A log that differs may not even be readable, so the other checks wait until it matches.
    if (kept && !(await matchesDigest(command, kept, options))) return void (process.exitCode = EXIT.failed);
    const result = await overWholeLog(command, {
      here: async (run) => (await import('../../server/maintenance/verify.js')).verify(process.env, run),
      onServer: (shiplock, run) => shiplock.verify(run),
    });
    if (options.json) printJson({ ...result, digestDifference: kept && null });
    else report(result);
    if (result.violations.length > 0) process.exitCode = EXIT.failed;
  });
}

async function matchesDigest(
  command: Command,
  kept: Digest,
  { json, acceptErased = [] }: Options,
): Promise<boolean> {
  const fresh = await takeDigest(command, rangeOf(kept));
  const difference = firstDifference(kept, fresh, acceptErased);
  const digest = `the digest of ${kept.createdAt}`;
  if (!difference) {
    if (!json) print(`The log matches ${digest}, which covers ${count(kept.events, 'event')}.`, 'green');
    return true;
  }
  const { stream, kind } = difference;
  const options = (fresh.erasedLater ?? [])
    .filter((project) => !acceptErased.includes(project))
    .map((project) => `--accept-erased ${shellWord(project)}`);
  const wayOut = options.length > 0 ? ` If each of these erasures was meant, add ${options.join(' ')}.` : '';
  const message = `The stream ${stream} is the first that differs from ${digest}: ${DIFFERENCES[kind]}.${wayOut}`;
  if (json)
    printJson({ digestDifference: difference, violations: [{ guarantee: 'Digest', message, event: null }] });
  else print(message, 'red');
  return false;
}

function reportSound({ events, eventsNotInViews }: Verification): void {
  const checked = `Checked ${count(events, 'event')}: the guarantees hold as far as the log shows`;
  if (!eventsNotInViews) return print(`${checked}, and the views match the log.`, 'green');
  print(`${checked}.`, 'green');
  print(
    eventsNotInViews === events
      ? 'The views are empty, so they were not checked.'
      : `The views lack the newest ${count(eventsNotInViews, 'event')}, and were checked only up to there.`,
    'yellow',
  );
  print('A running server or "shiplock rebuild" brings them up to date. Then verify again.');
}

function report(verification: Verification): void {
  const { violations, notChecked = [] } = verification;
  if (violations.length === 0) reportSound(verification);
  else reportViolations(verification);
  if (notChecked.length > 0)
    print("Not checked, since it needs a record of the clients' requests and answers:");
  for (const { guarantee, what } of notChecked) print(`  ${guarantee}: ${what}.`, 'dim');
}

function reportViolations({ events, violations }: Verification): void {
  for (const { guarantee, message, event } of violations) {
    print(`Broken: ${guarantee}. ${message}`, 'red');
    if (!event) print('  If the log is sound, "shiplock rebuild" mends the views.');
    else
      print(
        `  Event ${event.revision} of ${event.stream}: ${event.type} at ${event.at}, request ${event.requestId}`,
      );
  }
  print(`Checked ${count(events, 'event')}. Only the first violation of each guarantee is shown.`);
}
