import { StoreUnavailableError } from '../../src/store/errors.js';
import { openStorage } from '../../src/store/open-storage.js';
import { holdsEvents } from '../../src/store/whole-log.js';
import { describeWithPostgresPrograms, runSql } from '../support/database.js';
import { ReplicatedPostgres } from '../support/replicated-postgres.js';
import { appendOf, headAfter, idsOf, newEvent } from './appends.js';
import { useReplicas } from './postgres-replicas.js';

const { cleanUp, openReplica, follow } = useReplicas();

describeWithPostgresPrograms('the event store, while its synchronous standby is cut off', () => {
  let postgres: ReplicatedPostgres;

  beforeAll(async () => {
    postgres = await ReplicatedPostgres.start();
    await postgres.addStandby('synchronous');
  }, 60_000);
  afterAll(() => postgres.destroy());

  const endWait = (pid: number) => runSql(postgres.primary.url, `select pg_terminate_backend(${pid})`);

  /** Leaves an append that the primary shows and the standby lacks. */
  async function strandAppend(stream: string, interrupt: (pid: number) => Promise<unknown>) {
    const { store } = await openReplica(postgres.url);
    const append = appendOf(stream, [newEvent()]);
    postgres.link.cut();
    cleanUp(() => postgres.link.restore());
    const outcome = store.append(append).catch((error) => error);
    await interrupt(await postgres.untilAppendWaits());
    expect(await outcome).toBeInstanceOf(StoreUnavailableError);
    return { store, append };
  }

  test.each([
    ['its session is ended', endWait],
    [
      'its wait is cancelled',
      (pid: number) => runSql(postgres.primary.url, `select pg_cancel_backend(${pid})`),
    ],
    ['the primary restarts', () => postgres.primary.restart()],
  ])('confirms a resend only once the standby has it, after %s', async (name, interrupt) => {
    const { store, append } = await strandAppend(name, interrupt);

    const resent = store.append(append);
    await postgres.untilAppendWaits();
    expect(idsOf(await store.read(name, 0, 10))).toEqual(idsOf(append.events));
    postgres.link.restore();
    expect(await resent).toBe('confirmed');
  });

  test('confirms no head that the standby lacks', async () => {
    const { store, append } = await strandAppend('checked', endWait);

    const outcome = store.append(appendOf('checked', [], headAfter(append))).catch((error) => error);
    await endWait(await postgres.untilAppendWaits());
    expect(await outcome).toBeInstanceOf(StoreUnavailableError);
  });

  test('gives followers no event that the standby lacks, but lets a backup read on', async () => {
    const before = await (await openReplica(postgres.url)).store.head();
    const { store, append } = await strandAppend('followed', endWait);

    const follower = follow(store, before);
    await postgres.untilAppendWaits();
    const forBackup = await openStorage(
      { databaseUrl: postgres.url, dataDir: '' },
      { readsUnreplicated: true },
    );
    cleanUp(() => forBackup.close());
    expect(await holdsEvents(forBackup.store)).toBe(true);
    expect(follower.events).toEqual([]);

    postgres.link.restore();
    expect(idsOf(await follower.receive(1))).toEqual(idsOf(append.events));
  });
});
