import type { Queryable } from './database.js';

export interface StatementResult {
  readonly rows: unknown[];
  /** PostgreSQL's word for what it did. */
  readonly command: string;
}

/** Runs `work` in the transaction that `send`'s session has begun, and commits. The caller rolls back on an error. */
export async function workAndCommit<Result>(
  send: (sql: string, values?: readonly unknown[]) => Promise<StatementResult>,
  work: (transaction: Queryable) => Promise<Result>,
): Promise<Result> {
  let open = true;
  let last: Promise<unknown> = Promise.resolve();
  const query = async <Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> => {
    // By now the session may be running someone else's transaction.
    if (!open) throw new Error('The transaction has ended.');
    const sent = last.then(() => send(sql, values));
    last = sent.catch(() => {});
    return (await sent).rows as Row[];
  };
  const result = await work({ query }).finally(() => {
    open = false;
    return last;
  });
  const { command } = await send('commit');
  if (command !== 'COMMIT') throw new Error('The transaction was rolled back, as a statement in it failed.');
  return result;
}
