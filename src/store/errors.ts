/** The store did not confirm. For an append the outcome is unknown, and resending the same append is safe. */
export class StoreUnavailableError extends Error {
  override readonly name = 'StoreUnavailableError';
}

/** The log may have lost history since the append was decided. This attempt wrote nothing. */
export class HistoryInDoubtError extends StoreUnavailableError {
  constructor() {
    super('The log is being checked for lost history.');
  }
}

export class LogShortenedError extends StoreUnavailableError {
  constructor() {
    super('The log has lost events while it was being read. Try again.');
  }
}
