import type { CommandContext } from './events.js';

/** What a command leads to: the events to append, the state after them, and what to tell the caller. */
export interface Decision<State, Event, Answer> {
  readonly events: readonly Event[];
  readonly state: State;
  readonly answer: Answer;
}

/** All the rules of one kind of stream. Projects, slugs, locks and the control stream each have one. */
export interface Decider<State, Command, Event, Answer, Context = CommandContext> {
  initialState(name: string): State;
  evolve(state: State, event: Event): State;
  decide(state: State, command: Command, context: Context): Decision<State, Event, Answer>;
}
