import { CurrentConditions } from '../../dist/src/server/conditions/current-conditions.js';
import { Projects } from '../../dist/src/server/publishing/projects.js';
import { StreamWriter } from '../../dist/src/server/streams/stream-writer.js';
import { Postgres } from './postgres.js';

function wrap(
  prototype: any,
  method: string,
  around: (original: (...args: any[]) => any, ...args: any[]) => any,
) {
  const original = prototype[method];
  if (!original) throw new Error(`${prototype.constructor.name} has no ${method} to mutate.`);
  prototype[method] = function (...args: unknown[]) {
    return around(original.bind(this), ...args);
  };
}

/** Each takes one safeguard out for the rest of the process, to show that the simulation would notice. */
export const MUTATIONS: Record<string, () => void> = {
  /** An append is stored whatever revision it expects. */
  'revision-check': () => wrap(Postgres.prototype, 'isHead', () => true),

  /** A decision that appends nothing is answered from the cache. */
  'head-check': () =>
    wrap(StreamWriter.prototype, 'append', async (append, stream, known, batch) =>
      batch.events.length === 0 ? 'confirmed' : append(stream, known, batch),
    ),

  /** After lost history, claims are granted at once. */
  'recovery-pause': () =>
    wrap(CurrentConditions.prototype, 'get', (get) => {
      const { recovery, ...conditions } = get();
      const pauseEndedFor = [{ project: '*', environment: '*' }];
      return { ...conditions, recovery: recovery && { ...recovery, pauseEndedFor } };
    }),

  /** Every claim token is as good as any other. */
  'token-check': () =>
    wrap(Projects.prototype, 'decide', (decide, caller, project, command, recalled) =>
      decide(caller, project, command.tokenHash ? { ...command, tokenHash: 'any' } : command, recalled),
    ),
};
