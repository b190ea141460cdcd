import { randomUUID } from 'node:crypto';
import type { AnyEvent, Decision } from '../../domain/index.js';
import { StoreUnavailableError } from '../../store/errors.js';
import { MAX_APPEND_BYTES, type NewEvent } from '../../store/event-store.js';

const MOST_COMMANDS = 256;
/** With less time than this left, an append would more likely end in doubt than in an answer. */
const LEAST_TIME_MS = 250;

export interface Waiting<State, Event> {
  readonly decide: (state: State) => Decision<State, Event, unknown>;
  readonly deadline: number;
  readonly resolve: (answer: unknown) => void;
  readonly reject: (error: unknown) => void;
}

/** Commands decided one after another, whose events go into one append and whose answers wait for it. */
export interface Batch<State, Event> {
  readonly commands: Waiting<State, Event>[];
  readonly answers: unknown[];
  readonly events: Event[];
  readonly encoded: NewEvent[];
  state: State;
  deadline: number;
}

/** Takes from the front of `waiting` as many commands as fit into one append. */
export function decideBatch<State, Event extends AnyEvent>(
  state: State,
  waiting: Waiting<State, Event>[],
): Batch<State, Event> {
  const batch: Batch<State, Event> = {
    commands: [],
    answers: [],
    events: [],
    encoded: [],
    state,
    deadline: Infinity,
  };
  const tooLate = performance.now() + LEAST_TIME_MS;
  let mostBytes = 0;
  let taken = 0;
  for (const command of waiting) {
    try {
      if (command.deadline < tooLate)
        throw new StoreUnavailableError('The store is too slow to take this request.');
      const decision = command.decide(batch.state);
      const encoded = decision.events.map((event) => ({
        id: randomUUID(),
        type: event.type,
        json: JSON.stringify(event),
        body: event,
      }));
      // A UTF-16 unit is at most three bytes of UTF-8.
      for (const { json } of encoded) mostBytes += 3 * json.length;
      if (mostBytes > MAX_APPEND_BYTES && batch.commands.length > 0) break;

      batch.commands.push(command);
      batch.answers.push(decision.answer);
      batch.events.push(...decision.events);
      batch.encoded.push(...encoded);
      batch.state = decision.state;
      batch.deadline = Math.min(batch.deadline, command.deadline);
    } catch (error) {
      command.reject(error);
    }
    if (++taken === MOST_COMMANDS) break;
  }
  waiting.splice(0, taken);
  return batch;
}
