import { type messages, protocol, type PGlite } from '@electric-sql/pglite';
import pg from 'pg';
import { columnTypes } from '../column-types.js';
import type { StatementResult } from '../transaction.js';
import { keepingExitCode } from './durable-pglite.js';

const { serialize } = protocol;
const { prepareValue } = (pg as unknown as { utils: { prepareValue: (value: unknown) => string | null } })
  .utils;

/** PostgreSQL has stopped, as it does when it cannot write its log. This instance must not run again. */
export class CrashError extends Error {}

/**
 * Runs SQL in one exchange, where PGlite's `query` takes six. Values and columns are converted by `pg`, so that
 * a statement means the same on both databases.
 */
export async function runStatement(
  pglite: PGlite,
  sql: string,
  values?: readonly unknown[],
): Promise<StatementResult> {
  const request = values?.length
    ? Buffer.concat([
        serialize.parse({ text: sql }),
        serialize.bind({ values: values.map((value) => prepareValue(value)) }),
        serialize.describe({ type: 'P' }),
        serialize.execute({}),
        serialize.sync(),
      ])
    : serialize.query(sql);
  const replies = await keepingExitCode(() =>
    pglite.execProtocolStream(request, { syncToFs: false, throwOnError: false }),
  ).catch((cause: Error) => {
    throw new CrashError(cause.message, { cause });
  });
  const errors = replies.filter((reply) => reply.name === 'error') as messages.DatabaseError[];
  const fatal = errors.find(({ severity }) => severity !== 'ERROR');
  if (fatal) throw new CrashError(fatal.message, { cause: fatal });
  if (errors[0]) throw errors[0];
  // PGlite swallows what WebAssembly throws, so a statement that died shows only by not having finished.
  if (!replies.some(({ name }) => name === 'commandComplete' || name === 'emptyQuery')) {
    throw new CrashError('it stopped without an answer');
  }
  return lastResult(replies);
}

function lastResult(replies: readonly messages.BackendMessage[]): StatementResult {
  let result: StatementResult = { rows: [], command: '' };
  let rows: unknown[] = [];
  let columns: { name: string; parse: (text: string) => unknown }[] = [];
  for (const reply of replies) {
    if (reply.name === 'dataRow') {
      const { fields } = reply as messages.DataRowMessage;
      const row: Record<string, unknown> = {};
      columns.forEach(({ name, parse }, index) => {
        const text = fields[index] ?? null;
        row[name] = text === null ? null : parse(text);
      });
      rows.push(row);
    } else if (reply.name === 'rowDescription') {
      columns = (reply as messages.RowDescriptionMessage).fields.map(({ name, dataTypeID }) => ({
        name,
        parse: columnTypes.getTypeParser(dataTypeID) as unknown as (text: string) => unknown,
      }));
    } else if (reply.name === 'commandComplete') {
      result = { rows, command: (reply as messages.CommandCompleteMessage).text };
      rows = [];
    }
  }
  return result;
}
