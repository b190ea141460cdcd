import { type Command, Option } from 'commander';
import type { AuditItem, AuditQuery, EventsQuery, EventType, Shiplock } from '../../client/index.js';
import { CSV_HEADING, csvCells, keyFacts } from '../../wording/audit-rows.js';
import { attributionOf, who } from '../../wording/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { writeCsv } from '../csv.js';
import { place } from '../describe.js';
import { listAll } from '../list-all.js';
import { type HistoryOptions, historyQuery, list, withExamples, withHistoryFilters } from '../options.js';
import { type Cell, inert, inertJson, print, printList, tell, write } from '../output.js';

interface Options extends ConnectOptions, HistoryOptions {
  readonly type?: EventType[];
  readonly principal?: string;
  readonly by?: string;
  readonly requestId?: string;
  readonly format?: 'csv' | 'jsonl';
  readonly follow?: boolean;
}

export function define(command: Command): void {
  withHistoryFilters(command)
    .description('List events, newest first; by default the latest 50, without heartbeats.')
    .option('--type <types>', 'such as PublishRejected,DeploymentAbandoned', list)
    .option('--principal <name>', 'only what this API token did')
    .option('--by <name>', 'only this actor or this principal')
    .option('--request-id <id>', 'only the events of one request')
    .addOption(
      new Option('--format <format>', 'export every match, oldest first')
        .choices(['csv', 'jsonl'])
        .conflicts('json'),
    )
    .addOption(
      new Option('-f, --follow', 'print new events as they happen').conflicts([
        'actor',
        'principal',
        'by',
        'since',
        'until',
        'limit',
        'all',
        'requestId',
      ]),
    );
  withExamples(
    command,
    'shiplock audit shop --type PublishRejected',
    'shiplock audit --principal ci --since 1d',
    'shiplock audit --since 90d --format csv > audit.csv',
    'shiplock audit --follow',
  );
  withConnection(command).action(async (project: string | undefined, options: Options) => {
    const { environment, type, principal, by, requestId, format, follow, json } = options;
    const shiplock = connect(options);
    const events = follow
      ? liveEvents(shiplock, { project, environment, type })
      : listAll((query: AuditQuery) => shiplock.listAudit(query), {
          ...historyQuery(project, options, format ? undefined : 50),
          type,
          principal,
          by,
          requestId,
          order: format ? 'asc' : 'desc',
        });

    if (format === 'csv') {
      await writeCsv(CSV_HEADING, events, (event) => csvCells(event, inertJson(event.data), inert));
    } else if (format === 'jsonl' || (follow && json)) {
      for await (const event of events) await write(`${inertJson(event)}\n`);
    } else if (follow) {
      for await (const event of events)
        print(
          [event.at, event.type, place(event), event.principal, actorCell(event) ?? '-', details(event)].join(
            '  ',
          ),
        );
    } else {
      await printList(events, options, COLUMNS, 'No events.');
    }
  });
}

async function* liveEvents(shiplock: Shiplock, query: EventsQuery): AsyncGenerator<AuditItem> {
  // The feed waits for a server for ever, which is wrong for a mistyped URL.
  await shiplock.whoami();
  for await (const message of shiplock.events(query)) {
    if (message.type !== 'event') {
      tell(
        message.type === 'connected' ? 'Following events.' : `${message.error.message} Reconnecting.`,
        'dim',
      );
    } else if (query.type || message.event.type !== 'DeploymentHeartbeat') {
      yield message.event;
    }
  }
}

const COLUMNS: Record<string, (event: AuditItem) => Cell> = {
  TIME: (event) => event.at,
  TYPE: (event) => event.type,
  PROJECT: (event) => event.project,
  ENVIRONMENT: (event) => event.environment,
  PRINCIPAL: (event) => event.principal,
  ACTOR: actorCell,
  DETAILS: details,
};

function actorCell(event: AuditItem): string | null {
  return event.actor ? who(attributionOf(event)) : null;
}

function details(event: AuditItem): string {
  const pairs = keyFacts(event).map(([name, value]) => `${name}=${value.slice(0, 100)}`);
  return [event.deploymentId ?? [], ...pairs].flat().join(' ');
}
