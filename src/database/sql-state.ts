/** The server has ended the session: connection errors, shutdowns, and an idle or overlong transaction. */
const SESSION_ENDED = /^(08(?!P01)|57P|25P0[34])/;

/** The server cannot work now: it is out of resources, failing at I/O, read-only, or over a time limit. */
const CANNOT_WORK = /^(53|58|25006|55P03|57014)/;

export function endsSession(sqlState: string): boolean {
  return SESSION_ENDED.test(sqlState);
}

/** Whether an error is about the server's condition, and so might pass, rather than about the statement. */
export function meansUnavailable(sqlState: string): boolean {
  return endsSession(sqlState) || CANNOT_WORK.test(sqlState);
}

export const READ_ONLY = '25006';
