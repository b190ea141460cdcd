import { CurrentConditions } from '../../dist/src/server/conditions/current-conditions.js';
import { Projects } from '../../dist/src/server/publishing/projects.js';
import { StreamWriter } from '../../dist/src/server/streams/stream-writer.js';
import { PostgresEventStore } from '../../dist/src/store/postgres/postgres-event-store.js';
import type { Guarantee } from '../../src/guarantees/index.js';
import { POLICY_MUTATIONS } from './policy-mutations.js';
import { wrap } from './wrap.js';

/** The guarantee that each safeguard keeps, or else the word with which the simulation reports its absence. */
export const KEPT_BY: Record<string, Guarantee | 'Starved' | 'Deadlock' | 'Left behind'> = {
  'revision-check': 'One holder',
  'head-check': 'True answers',
  'recovery-pause': 'Safe recovery',
  'token-check': 'Only the holder finishes',
  'pause-extension': 'Safe recovery',
  'policy-check': 'Policy holds',
  'policy-refresh': 'Policy holds',
  'lock-check': 'Policy holds',
  'lock-order': 'Starved',
  'all-locks-at-once': 'Deadlock',
  'lock-sweep': 'Left behind',
};

/** Each recovery is changed once, because the survey of locks tells recoveries apart by identity. */
function changeRecoveries(change: object) {
  const changed = new WeakMap();
  wrap(CurrentConditions.prototype, 'get', (get) => {
    const { recovery, ...conditions } = get();
    if (recovery && !changed.has(recovery)) changed.set(recovery, { ...recovery, ...change });
    return { ...conditions, recovery: recovery && changed.get(recovery) };
  });
}

/** Each takes one safeguard out for the rest of the process, to show that the simulation would notice. */
export const MUTATIONS: Record<string, () => void> = {
  /** After a conflict the same events are appended at the stream's new head, and not decided again. */
  'revision-check': () =>
    wrap(PostgresEventStore.prototype, 'append', async function (this: PostgresEventStore, append, request) {
      let { expected } = request;
      while ((await append({ ...request, expected })) === 'conflict') {
        const last = (await this.read(request.stream, Math.max(expected.revision, 0), 1000)).at(-1);
        if (!last || request.events.length === 0) return 'conflict';
        expected = { revision: last.revision, eventId: last.id };
      }
      return 'confirmed';
    }),

  /** A decision that appends nothing is answered from the cache. */
  'head-check': () =>
    wrap(StreamWriter.prototype, 'append', async (append, stream, known, batch) =>
      batch.events.length === 0 ? 'confirmed' : append(stream, known, batch),
    ),

  /** After lost history, claims are granted at once. */
  'recovery-pause': () => changeRecoveries({ pauseEndedFor: [{ project: '*', environment: '*' }] }),

  /** A pause is not extended for a lease that only a replica remembers. */
  'pause-extension': () => changeRecoveries({ pauseExtendedFor: [] }),

  ...POLICY_MUTATIONS,

  /** Every claim token is as good as any other. */
  'token-check': () =>
    wrap(Projects.prototype, 'decide', (decide, caller, project, command, options) =>
      decide(caller, project, command.tokenHash ? { ...command, tokenHash: 'any' } : command, options),
    ),
};
