import { Injectable } from '@nestjs/common';
import { Map } from 'immutable';
import type { Freeze, TokenInfo } from '../../contract/index.js';
import {
  CONTROL_STREAM,
  type ControlEvent,
  type ControlState,
  EMPTY_CONTROL,
  evolveControl,
  type Occasion,
  unfinishedFreezes,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { FreshCopy } from '../../runtime/fresh-copy.js';
import { byDeadline, newDeadline } from '../deadline.js';
import type { Caller } from '../http/endpoint.js';
import { HistoryGate } from '../recovery/history-gate.js';
import type { StreamKind } from '../streams/stream-kind.js';
import type { StreamWriter } from '../streams/stream-writer.js';
import { Writers } from '../streams/writers.js';

const BYTES_PER_ENTRY = 1000;

type ControlSnapshot = Omit<ControlState, 'tokensByHash'> & { readonly tokens: [string, TokenInfo][] };

const controlKind: StreamKind<ControlState, ControlEvent> = {
  stream: () => CONTROL_STREAM,
  empty: () => EMPTY_CONTROL,
  evolve: evolveControl,
  bytes: (state) => BYTES_PER_ENTRY * (1 + state.tokensByHash.size + state.freezes.length),
  toSnapshot: ({ tokensByHash, ...rest }): ControlSnapshot => ({ ...rest, tokens: tokensByHash.toArray() }),
  fromSnapshot: (snapshot) => {
    const { tokens, ...rest } = snapshot as ControlSnapshot;
    return { ...rest, tokensByHash: Map(tokens) };
  },
};

/** This replica's copy of the tokens and freezes. A change holds here at once, and everywhere within a second. */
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
      kind: controlKind,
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

  /** Appends the event that `decide` gives, if any. Its refusal is returned, so that the store confirms that too. */
  change<Answer>(
    caller: Caller,
    decide: (state: ControlState, occasion: Occasion) => { event?: ControlEvent; answer: Answer },
  ): Promise<Answer> {
    return this.writer.execute(CONTROL_STREAM, caller.deadline, (state) => {
      const { event, answer } = decide(state, {
        now: this.clock.now(),
        clockShiftMs: this.clock.shiftMs(),
        requestId: caller.requestId,
        principal: caller.principal.name,
      });
      return event
        ? { events: [event], state: evolveControl(state, event), answer }
        : { events: [], state, answer };
    });
  }
}
