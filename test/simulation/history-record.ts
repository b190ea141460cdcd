/** The row of `shiplock.history`, beside the identity and the timeline that the database really has. */
export class HistoryRecord {
  identity = 1;
  timeline = 1;
  restarts = 0;
  row = { identity: 1, timeline: 1, lostAt: 0, pendingLoss: null as object | null };

  get version() {
    return `${this.restarts} ${this.row.lostAt}`;
  }

  read() {
    const { identity, timeline, lostAt, pendingLoss } = this.row;
    return {
      ...{ version: this.version, lostAt, pendingLoss, isSameDatabase: identity === this.identity },
      ...{ recordedTimeline: `${timeline}`, timeline: `${this.timeline}`, isSynchronous: false },
    };
  }

  noteLoss(pendingLoss: object, now: number, lastLostAt: number | null = null) {
    if (lastLostAt !== null && lastLostAt !== this.row.lostAt) return [];
    const lostAt = Math.max(Math.ceil(now), this.row.lostAt + 1);
    this.row = { identity: this.identity, timeline: this.timeline, lostAt, pendingLoss };
    return [{ lostAt }];
  }

  noteRecovered(lostAt: number) {
    if (lostAt === this.row.lostAt) this.row = { ...this.row, pendingLoss: null };
    return [];
  }
}
