import { Injectable } from '@nestjs/common';
import {
  type LockAnswer,
  type LockCommand,
  lockDecider,
  type LockEvent,
  LOCKS_STREAM,
  type LockState,
  type LockUser,
  NO_LOCKS,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { type Caller, commandContext } from '../http/call.js';
import { byDeadline } from '../http/deadline.js';
import type { StreamDefinition } from '../streams/stream-definition.js';
import type { StreamWriter } from '../streams/stream-writer.js';
import { Writers } from '../streams/writers.js';
import { LockSurvey, type Survey } from './lock-survey.js';

const BYTES_PER_TICKET = 500;

const locksStream: StreamDefinition<LockState, LockEvent> = {
  stream: () => LOCKS_STREAM,
  ...lockDecider,
  bytes: ({ tickets }) => BYTES_PER_TICKET * (1 + tickets.length),
  toSnapshot: (state) => state,
  fromSnapshot: (snapshot) => snapshot as LockState,
};

/** The one stream that decides who has which lock. */
@Injectable()
export class LockStream {
  /** As of this replica's last command. */
  state = NO_LOCKS;
  private survey: Pick<Survey, 'recovery' | 'unticketed'> = { unticketed: [] };
  private readonly writer: StreamWriter<LockState, LockEvent>;
  private readonly listeners: ((events: readonly LockEvent[], state: LockState) => void)[] = [];

  constructor(
    writers: Writers,
    survey: LockSurvey,
    private readonly clock: Clock,
  ) {
    this.writer = writers.create({
      definition: locksStream,
      cacheBytes: 1,
      prepare: async () => void (this.survey = await survey.current(this.state)),
      onConfirmed: (events, state) => {
        this.state = state;
        for (const listener of this.listeners) listener(events, state);
      },
    });
  }

  /** As of this replica's last command. */
  get unticketed(): readonly LockUser[] {
    return this.survey.unticketed;
  }

  /** Hears of the events that this replica has appended. */
  onAppended(listener: (events: readonly LockEvent[], state: LockState) => void): void {
    this.listeners.push(listener);
  }

  decide(caller: Caller, command: LockCommand): Promise<LockAnswer> {
    const decided = this.writer.execute(LOCKS_STREAM, caller.deadline, (state) => {
      const { recovery, unticketed } = this.survey;
      return lockDecider.decide(state, command, {
        ...commandContext(caller, this.clock),
        recovery,
        unticketed,
      });
    });
    return byDeadline(decided, caller.deadline);
  }
}
