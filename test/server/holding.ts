import { jest } from '@jest/globals';
import type { Append, EventStore } from '../../src/store/event-store.js';

/** Holds back the next append of an event of `type` until `release`, so that a race can be staged against it. */
export function holdAppend(store: EventStore, type: string, stream = '') {
  const append = store.append.bind(store);
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const reached = new Promise<void>((resolve) => {
    const spy = jest.spyOn(store, 'append').mockImplementation(async (request: Append) => {
      if (request.stream.includes(stream) && request.events.some((event) => event.type === type)) {
        spy.mockRestore();
        resolve();
        await released;
      }
      return append(request);
    });
  });
  return { reached, release };
}

export const codesOf = (responses: { status: number; body: any }[]) =>
  responses.map(({ status, body }) => body.code ?? status).sort();
