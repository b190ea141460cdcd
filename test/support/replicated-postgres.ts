import { runSql } from './database.js';
import { PostgresServer } from './postgres-server.js';
import { TcpProxy } from './tcp-proxy.js';
import { until } from './until.js';

/** A primary and a streaming standby, behind one address that follows a failover. End it with `destroy`. */
export class ReplicatedPostgres {
  private standby: PostgresServer | undefined;
  /** What the standby's stream goes through. Cut it to leave the standby behind. */
  link!: TcpProxy;

  static async start() {
    const primary = await PostgresServer.start({ fsync: false });
    return new ReplicatedPostgres(primary, await TcpProxy.start(primary.url));
  }

  private constructor(
    public primary: PostgresServer,
    readonly address: TcpProxy,
  ) {}

  get url() {
    return this.address.url;
  }

  async addStandby(mode: 'synchronous' | 'asynchronous') {
    this.link = await TcpProxy.start(this.primary.url);
    this.standby = await this.primary.startStandby(this.link.url);
    if (mode === 'synchronous') await this.waitFor('*');
    const state = mode === 'synchronous' ? 'sync' : 'async';
    await this.untilPrimarySays(
      `select from pg_stat_replication where state = 'streaming' and sync_state = '${state}'`,
    );
  }

  /** Sets `synchronous_standby_names`. */
  async waitFor(standbyNames: string) {
    await runSql(this.primary.url, `alter system set synchronous_standby_names = '${standbyNames}'`);
    await runSql(this.primary.url, 'select pg_reload_conf()');
    await this.untilPrimarySays(
      `select where current_setting('synchronous_standby_names') = '${standbyNames}'`,
    );
  }

  async untilStandbyIsLevel() {
    const [{ lsn }] = await runSql(this.primary.url, 'select pg_current_wal_lsn() as lsn');
    await this.untilPrimarySays(`select from pg_stat_replication where flush_lsn >= '${lsn}'`);
  }

  /** Gives the process of the session whose append waits for the standby. */
  async untilAppendWaits(): Promise<number> {
    const sql = `select pid from pg_stat_activity where wait_event = 'SyncRep' and query like 'call shiplock.append%'`;
    return (await this.untilPrimarySays(sql)).pid;
  }

  /** The primary dies, and the standby takes its place with whatever it has received. */
  async failOver() {
    const [old, standby] = [this.primary, this.standby!];
    await old.crash();
    await this.link.close();
    await runSql(standby.url, 'select pg_promote()');
    [this.primary, this.standby] = [standby, undefined];
    this.address.moveTo(standby.url);
    await old.destroy();
  }

  async destroy() {
    await Promise.all([this.address.close(), this.standby && this.link.close()]);
    await Promise.all([this.primary.destroy(), this.standby?.destroy()]);
  }

  private untilPrimarySays(sql: string) {
    return until(async () => (await runSql(this.primary.url, sql))[0]);
  }
}
