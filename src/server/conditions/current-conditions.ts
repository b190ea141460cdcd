import { Injectable } from '@nestjs/common';
import type { Conditions } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { Control } from '../control/control.js';
import { Workers } from '../workers/workers.js';

/** What the rules need besides a project's own stream: the time, freezes, policies, a recovery and the workers. */
@Injectable()
export class CurrentConditions {
  constructor(
    private readonly clock: Clock,
    private readonly control: Control,
    private readonly workers: Workers,
  ) {}

  /** Nothing if what `get` gives is at most a second old, else a promise of that. */
  whenFresh(): Promise<unknown> | undefined {
    const [control, workers] = [this.control.whenFresh(), this.workers.whenFresh()];
    return control && workers ? Promise.all([control, workers]) : (control ?? workers);
  }

  /** After it, `get` holds every change acknowledged so far. */
  confirm(): Promise<unknown> {
    return Promise.all([this.control.confirm(), this.workers.confirm()]);
  }

  get(): Conditions {
    return {
      now: this.clock.now(),
      clockShiftMs: this.clock.shiftMs(),
      resumedAt: this.clock.resumedAt(),
      freezes: this.control.freezes,
      policies: this.control.state.policies,
      recovery: this.control.state.recovery,
      workersFor: this.workers.availabilityFor,
    };
  }
}
