import { Injectable } from '@nestjs/common';
import { ViewRunner } from '../../../projections/runner.js';
import { Alarm } from '../../runtime/alarm.js';
import { Refusal } from '../http/refusal.js';

const MOST_WAITING = 10_000;

/** Rings those who wait for a deployment when its row changes, whichever replica changed it. */
@Injectable()
export class DeploymentChanges {
  private readonly alarms = new Map<string, Set<Alarm>>();
  private waiting = 0;

  constructor(views: ViewRunner) {
    views.onAdvance((events) => {
      if (this.waiting === 0) return;
      const ids =
        events?.map(({ body }) => (body as { data?: { deploymentId?: string } }).data?.deploymentId) ??
        this.alarms.keys();
      for (const id of ids) if (id) this.alarms.get(id)?.forEach((alarm) => alarm.ring());
    });
  }

  /** Runs `wait` with an alarm that is set before it first looks, so that no change slips by. */
  async watch<Result>(id: string, wait: (changed: Alarm) => Promise<Result>): Promise<Result> {
    if (this.waiting >= MOST_WAITING) {
      throw new Refusal('rate_limited', `${MOST_WAITING} requests are already waiting on this server.`, {
        retryAfterSeconds: 1,
      });
    }
    const alarm = new Alarm();
    const alarms = this.alarms.get(id) ?? new Set();
    this.alarms.set(id, alarms.add(alarm));
    this.waiting++;
    try {
      return await wait(alarm);
    } finally {
      this.waiting--;
      alarms.delete(alarm);
      if (alarms.size === 0) this.alarms.delete(id);
    }
  }
}
