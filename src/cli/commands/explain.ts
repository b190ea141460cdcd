import type { Command } from 'commander';
import type { ExplainQuery } from '../../client/index.js';
import { describeExplanation } from '../../wording/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { CliError, EXIT } from '../exit.js';
import { isDeploymentId, pastTime, seconds, wholeNumber, withExamples } from '../options.js';
import { print, printJson, tell } from '../output.js';

interface Options extends ConnectOptions {
  readonly environment?: string;
  readonly at?: string;
  readonly within?: number;
  readonly limit?: number;
}

const REQUEST_ID = /^req_/;

export function define(command: Command): void {
  command
    .description('Say what a request was told, what was in its way, and when and how that ended.')
    .argument('<id-or-project>', 'the requestId of an answer, the id of a deployment, or a project to search')
    .option('--at <time>', 'roughly when: an ISO 8601 time, or a time ago such as 2h; default now', pastTime)
    .option('--within <duration>', 'how far from that time to look; default 15m', seconds)
    .option('-e, --environment <name>', 'only this environment')
    .option('-n, --limit <count>', 'at most this many requests, refusals first; default 5', wholeNumber(1));
  withExamples(
    command,
    'shiplock explain req_mj3k1x0a5f2c9d41b7e6',
    'shiplock explain shop --at 2026-03-04T10:15:00Z',
    'shiplock explain shop --at 2h --within 1h',
  );
  withConnection(command).action(async (subject: string, options: Options) => {
    const { environment, at, within: withinSeconds, limit } = options;
    let query: ExplainQuery = { project: subject, environment, at, withinSeconds, limit };
    if (isDeploymentId(subject)) query = { deploymentId: subject };
    else if (REQUEST_ID.test(subject) && !at) query = { requestId: subject };
    const { items, more } = await connect(options).explain(query);
    if (items.length === 0) {
      const advice =
        'Give a whole id, which starts with req_ or dep_, or look further with --at and --within.';
      throw new CliError(
        `Project ${subject} had no publish request near that time. ${advice}`,
        EXIT.notFound,
      );
    }
    if (options.json) return printJson({ items, more });
    for (const [index, explanation] of items.entries()) {
      if (index > 0) print();
      for (const line of describeExplanation(explanation)) print(line);
    }
    if (more) tell('More requests were made around that time. See them with --limit.');
  });
}
