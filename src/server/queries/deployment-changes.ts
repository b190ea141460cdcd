import { Injectable } from '@nestjs/common';
import { ViewRunner } from '../../../projections/runner.js';
import { Alarm } from '../../runtime/alarm.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { overShare, Shares } from '../shares/shares.js';

/** Rings those who wait for a deployment when its row changes, whichever replica changed it. */
@Injectable()
export class DeploymentChanges {
  private readonly alarms = new Map<string, Set<Alarm>>();
  private readonly shares = new Shares(SHARED_LIMITS.waits);

  constructor(views: ViewRunner) {
    views.onAdvance((events) => {
      if (this.alarms.size === 0) return;
      const ids =
        events?.map(({ body }) => (body as { data?: { deploymentId?: string } }).data?.deploymentId) ??
        this.alarms.keys();
      for (const id of ids) if (id) this.alarms.get(id)?.forEach((alarm) => alarm.ring());
    });
  }

  /** Runs `wait` with an alarm that is set before it first looks, so that no change slips by. */
  async watch<Result>(token: string, id: string, wait: (changed: Alarm) => Promise<Result>): Promise<Result> {
    if (!this.shares.hasRoom(token)) throw overShare(token, 'open waits');
    const alarm = new Alarm();
    const alarms = this.alarms.get(id) ?? new Set();
    this.alarms.set(id, alarms.add(alarm));
    const release = this.shares.take(token);
    try {
      return await wait(alarm);
    } finally {
      release();
      alarms.delete(alarm);
      if (alarms.size === 0) this.alarms.delete(id);
    }
  }
}
