import { StoreUnavailableError } from '../../store/errors.js';

/** The time that a request may spend waiting for the store, leaving room to send the 503 within five seconds. */
export const ANSWER_WITHIN_MS = 4500;

/** Deadlines are moments of `performance.now()`. */
export function newDeadline(): number {
  return performance.now() + ANSWER_WITHIN_MS;
}

/** Settles as `work` does, or rejects at `deadline` while the work goes on. */
export function byDeadline<Result>(work: Promise<Result>, deadline: number): Promise<Result> {
  return new Promise((resolve, reject) => {
    // Timers of one duration share a list in Node, which makes them much cheaper.
    const delay = Math.max(Math.floor((deadline - performance.now()) / 100) * 100, 0);
    const timer = setTimeout(
      () => reject(new StoreUnavailableError('The store did not answer in time.')),
      delay,
    );
    work.then(
      (result) => {
        clearTimeout(timer);
        resolve(result);
      },
      (error: Error) => {
        clearTimeout(timer);
        reject(error);
      },
    );
  });
}
