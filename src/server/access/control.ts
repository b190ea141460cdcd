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
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { byDeadline, newDeadline } from '../deadline.js';
import type { Caller } from '../http/endpoint.js';
import type { StreamKind } from '../streams/stream-kind.js';
import type { StreamWriter } from '../streams/stream-writer.js';
import { Writers } from '../streams/writers.js';

const TRUSTED_FOR_MS = 1000;
/** Confirming ahead of time keeps a busy replica's requests from ever waiting for it. */
const CONFIRM_AFTER_MS = 500;

interface ControlSnapshot {
  readonly tokens: [string, TokenInfo][];
  readonly freezes: readonly Freeze[];
}

const controlKind: StreamKind<ControlState, ControlEvent> = {
  stream: () => CONTROL_STREAM,
  empty: () => EMPTY_CONTROL,
  evolve: evolveControl,
  size: (state) => 1 + state.tokensByHash.size + state.freezes.length,
  toSnapshot: (state): ControlSnapshot => ({ tokens: state.tokensByHash.toArray(), freezes: state.freezes }),
  fromSnapshot: (snapshot) => {
    const { tokens, freezes } = snapshot as ControlSnapshot;
    return { tokensByHash: Map(tokens), freezes };
  },
};

/** This replica's copy of the tokens and freezes. A change holds here at once, and everywhere within a second. */
@Injectable()
export class Control {
  /** Read it only after `whenFresh` or `confirm`. */
  state = EMPTY_CONTROL;
  private confirmedAt = -Infinity;
  private confirming: Promise<void> | undefined;
  private readonly writer: StreamWriter<ControlState, ControlEvent>;

  constructor(
    writers: Writers,
    private readonly clock: Clock,
  ) {
    this.writer = writers.create({
      kind: controlKind,
      cacheBytes: 1,
      onConfirmed: (_events, state) => (this.state = state),
    });
  }

  /** Nothing if the copy can be used now, else a promise of that. */
  whenFresh(): Promise<void> | undefined {
    const age = performance.now() - this.confirmedAt;
    if (age < CONFIRM_AFTER_MS) return undefined;
    if (!this.confirming) {
      this.confirming = this.confirm().finally(() => (this.confirming = undefined));
      // Whoever needs the result gets the failure; a confirmation made ahead of time has no one waiting.
      this.confirming.catch(() => {});
    }
    return age < TRUSTED_FOR_MS ? undefined : this.confirming;
  }

  /** Brings the copy level with every change acknowledged so far. */
  async confirm(): Promise<void> {
    const deadline = newDeadline();
    const decided = this.writer.execute(CONTROL_STREAM, deadline, (state) => ({
      events: [],
      state,
      answer: performance.now(),
    }));
    this.confirmedAt = await byDeadline(decided, deadline);
  }

  /** Appends the event that `decide` gives, if any. Its refusal is returned, so that the store confirms that too. */
  change<Answer>(
    caller: Caller,
    decide: (state: ControlState, occasion: Occasion) => { event?: ControlEvent; answer: Answer },
  ): Promise<Answer> {
    return this.writer.execute(CONTROL_STREAM, caller.deadline, (state) => {
      const { event, answer } = decide(state, {
        now: this.clock.now(),
        requestId: caller.requestId,
        principal: caller.principal.name,
      });
      return event
        ? { events: [event], state: evolveControl(state, event), answer }
        : { events: [], state, answer };
    });
  }
}
