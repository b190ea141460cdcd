import { Injectable } from '@nestjs/common';
import { Map } from 'immutable';
import type { Freeze, TokenInfo } from '../../contract/index.js';
import {
  changePolicies,
  CONTROL_STREAM,
  type ControlCommand,
  controlDecider,
  type ControlEvent,
  type ControlRefusal,
  type ControlResult,
  type ControlState,
  EMPTY_CONTROL,
  type Ended,
  endProjectAccess,
  evolveControl,
  type PoliciesChanged,
  type PolicyCommand,
  type PolicyRefusal,
  unfinishedFreezes,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { FreshCopy } from '../../runtime/fresh-copy.js';
import { type Caller, commandContext } from '../http/call.js';
import { byDeadline, newDeadline } from '../http/deadline.js';
import { HistoryGate } from '../recovery/history-gate.js';
import type { StreamDefinition } from '../streams/stream-definition.js';
import type { StreamWriter } from '../streams/stream-writer.js';
import { Writers } from '../streams/writers.js';

const BYTES_PER_ENTRY = 1000;

type ControlSnapshot = Omit<ControlState, 'tokensByHash'> & { readonly tokens: [string, TokenInfo][] };

const controlStream: StreamDefinition<ControlState, ControlEvent> = {
  stream: () => CONTROL_STREAM,
  ...controlDecider,
  bytes: (state) =>
    BYTES_PER_ENTRY * (1 + state.tokensByHash.size + state.freezes.length + state.policies.items.length),
  toSnapshot: ({ tokensByHash, ...rest }): ControlSnapshot => ({ ...rest, tokens: tokensByHash.toArray() }),
  fromSnapshot: (snapshot) => {
    const { tokens, ...rest } = snapshot as ControlSnapshot;
    return { ...rest, tokensByHash: Map(tokens) };
  },
};

/** This replica's copy of the tokens, freezes and policies. A change holds here at once, and everywhere within a second. */
@Injectable()
export class Control {
  /** Read it only after `whenFresh` or `confirm`. */
  state = EMPTY_CONTROL;
  /** Those that are not over, which spares every decision the rest. */
  freezes: readonly Freeze[] = [];
  /** The epoch of the log in which the copy was last read. */
  private epoch: number | undefined;
  private readonly copy = new FreshCopy(() => this.read());
  private readonly writer: StreamWriter<ControlState, ControlEvent>;

  constructor(
    writers: Writers,
    { detector }: HistoryGate,
    private readonly clock: Clock,
  ) {
    this.writer = writers.create({
      definition: controlStream,
      cacheBytes: 1,
      onConfirmed: (_events, state) => {
        this.state = state;
        this.freezes = unfinishedFreezes(state, clock.now());
      },
    });
    // A recovery must hold at once, and be swept up even if no request comes.
    detector.onDoubt(() => this.copy.expire());
    detector.onTrust((epoch) => {
      if (epoch === this.epoch) return;
      this.copy.expire();
      // If it fails, the next check tries again.
      this.copy.whenFresh()?.then(
        () => (this.epoch = epoch),
        () => {},
      );
    });
  }

  /** Nothing if the copy can be used now, else a promise of that. */
  whenFresh(): Promise<void> | undefined {
    return this.copy.whenFresh();
  }

  /** Brings the copy level with every change acknowledged so far. */
  confirm(): Promise<void> {
    return this.copy.refresh();
  }

  private read(): Promise<number> {
    const deadline = newDeadline();
    const decided = this.writer.execute(CONTROL_STREAM, deadline, (state) => ({
      events: [],
      state,
      answer: performance.now(),
    }));
    return byDeadline(decided, deadline);
  }

  /** A refusal is answered like a result, so that the store confirms the state that it rests on too. */
  decide(caller: Caller, command: ControlCommand): Promise<ControlResult | ControlRefusal> {
    return this.writer.execute(CONTROL_STREAM, caller.deadline, (state) =>
      controlDecider.decide(state, command, commandContext(caller, this.clock)),
    );
  }

  /** Ends some of what an erasure lists, and says whether there was any left. */
  endProjectAccess(caller: Caller, project: string, ended: Ended): Promise<boolean> {
    return this.writer.execute(CONTROL_STREAM, caller.deadline, (state) => {
      const events = endProjectAccess(state, project, ended, commandContext(caller, this.clock));
      return { events, state: events.reduce(evolveControl, state), answer: events.length > 0 };
    });
  }

  changePolicies(caller: Caller, command: PolicyCommand): Promise<PoliciesChanged | PolicyRefusal> {
    return this.writer.execute<PoliciesChanged | PolicyRefusal>(CONTROL_STREAM, caller.deadline, (state) => {
      const outcome = changePolicies(state.policies, command, commandContext(caller, this.clock));
      if ('refusal' in outcome) return { events: [], state, answer: outcome };
      const { events, result } = outcome;
      return { events, state: events.reduce(evolveControl, state), answer: result };
    });
  }
}
