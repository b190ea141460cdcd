import { mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { inBatches } from '../../src/store/backup/batches.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { writeBackup } from '../../src/store/backup/write-backup.js';
import { LOG_START } from '../../src/store/event-store.js';
import { openStorage, type StorageSettings } from '../../src/store/open-storage.js';
import { appendOf, Follower, headAfter, newEvent } from '../store/appends.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, describeWithPostgres } from '../support/database.js';
import { findEventStoreServer, type EventStoreServer } from '../support/eventstoredb/server.js';
import { StandIn } from '../support/eventstoredb/stand-in.js';
import { backupOf, eventsIn, sampleEvents } from './sample-log.js';

type Mode = 'embedded' | 'PostgreSQL' | 'EventStoreDB';

describeWithPostgres('backup and restore', () => {
  const events = sampleEvents(1200);
  const cleanUp = useCleanUp();
  let server: EventStoreServer;
  let backup: string;
  let folder: string;
  let file: string;

  beforeAll(async () => {
    server = await findEventStoreServer();
    backup = await backupOf(events);
  }, 180_000);
  afterAll(() => server.stop());
  beforeEach(async () => {
    folder = await mkdtemp(join(tmpdir(), 'shiplock-backup-'));
    file = join(folder, 'backup.jsonl');
    cleanUp(() => rm(folder, { recursive: true }));
  });

  async function emptyStore(mode: Mode, eventStoreServer = mode === 'EventStoreDB' ? server.url : '') {
    const { settings, drop } = await createTestStorage({ embedded: mode === 'embedded', eventStoreServer });
    cleanUp(drop);
    return settings;
  }

  async function open(settings: StorageSettings) {
    const storage = await openStorage(settings);
    cleanUp(storage.close);
    return storage;
  }

  async function filledStore(mode: Mode) {
    const settings = await emptyStore(mode);
    await restoreBackup(settings, Readable.from(backup));
    return open(settings);
  }

  test('a backup moved through all three modes comes back equal', async () => {
    await writeFile(file, backup);
    for (const mode of ['embedded', 'PostgreSQL', 'EventStoreDB', 'PostgreSQL'] as const) {
      const settings = await emptyStore(mode);
      expect(await restoreBackup(settings, file)).toMatchObject({ events: events.length });
      const storage = await open(settings);
      expect(await eventsIn(storage.store)).toEqual(events);
      expect(await writeBackup(storage, file, { force: true })).toBe(events.length);

      const last = events.at(-1)!;
      const next = appendOf(last.stream, [newEvent()], { revision: last.revision, eventId: last.id });
      expect(await storage.store.append(next)).toBe('confirmed');
    }
    const eventLines = (text: string) => text.split('\n').slice(1, -2);
    expect(eventLines(await readFile(file, 'utf8'))).toEqual(eventLines(backup));
  }, 120_000);

  describe.each(['PostgreSQL', 'EventStoreDB'] as const)('on %s', (mode) => {
    test('a backup taken during writes holds all that was acknowledged, and whole appends only', async () => {
      const storage = await open(await emptyStore(mode));
      let append = appendOf(
        'control',
        Array.from({ length: 7 }, () => newEvent()),
      );
      let acknowledged = 0;
      const write = async () => {
        await storage.store.append(append);
        acknowledged += 7;
        append = appendOf(
          'control',
          append.events.map(() => newEvent()),
          headAfter(append),
        );
      };
      await write();
      let writing = true;
      const writer = (async () => {
        while (writing) await write();
      })();
      cleanUp(() => ((writing = false), writer));

      for (let round = 0; round < 5; round++) {
        const before = acknowledged;
        const count = await writeBackup(storage, new PassThrough().resume());
        expect(count).toBeGreaterThanOrEqual(before);
        expect(count % 7).toBe(0);
      }
    });

    test('a restore refuses a store that holds events, and leaves it in service', async () => {
      const settings = await emptyStore(mode);
      await (await open(settings)).store.append(appendOf('project-other', [newEvent()]));
      await expect(restoreBackup(settings, Readable.from(backup))).rejects.toThrow('already holds events');
      expect(await eventsIn((await open(settings)).store)).toHaveLength(1);
    });

    test('a restore of a truncated file writes nothing, so the whole file can follow', async () => {
      const settings = await emptyStore(mode);
      await expect(restoreBackup(settings, Readable.from(backup.slice(0, -200)))).rejects.toThrow('cut off');
      expect(await restoreBackup(settings, Readable.from(backup))).toMatchObject({ events: events.length });
    });
  });

  test('a restore into PostgreSQL that fails midway leaves it empty', async () => {
    const storage = await open(await emptyStore('PostgreSQL'));
    async function* failing() {
      yield* events;
      throw new Error('The disk is gone.');
    }
    await expect(storage.load(inBatches(failing()))).rejects.toThrow('The disk is gone.');
    expect(await eventsIn(storage.store)).toEqual([]);
  });

  test('a restore into EventStoreDB that fails midway is served by no one', async () => {
    const node = await new StandIn().start();
    cleanUp(() => node.stop());
    const settings = await emptyStore('EventStoreDB', node.url);
    const running = await open(settings);
    const follower = new Follower(running.store, LOG_START);

    node.appendsLeft = 600;
    await expect(restoreBackup(settings, Readable.from(backup))).rejects.toThrow('Restore again with');
    expect(node.log.events.length).toBeGreaterThan(600);

    const unfinished = 'holds a restore that has not finished';
    expect(await follower.ended).toMatchObject({ message: expect.stringContaining(unfinished) });
    expect(follower.events).toEqual([]);
    await expect(running.store.read('control', 0, 1)).rejects.toThrow(unfinished);
    await expect(open(settings)).rejects.toThrow(unfinished);
    const emptyDatabase = await emptyStore('PostgreSQL');
    await expect(open({ ...emptyDatabase, eventStoreUrl: settings.eventStoreUrl })).rejects.toThrow(
      unfinished,
    );

    node.appendsLeft = Infinity;
    await restoreBackup(await emptyStore('EventStoreDB', node.url), Readable.from(backup));
  });

  describe('the backup file', () => {
    test('is private, the same as the stream, and replaced only with force', async () => {
      const storage = await filledStore('PostgreSQL');
      await writeBackup(storage, file);
      expect((await stat(file)).mode & 0o777).toBe(0o600);
      await expect(writeBackup(storage, file)).rejects.toThrow('add --force');
      await expect(writeBackup(storage, folder, { force: true })).rejects.toThrow('not a plain file');

      const stream = new PassThrough();
      const [streamed] = await Promise.all([text(stream), writeBackup(storage, stream)]);
      expect(await readFile(file, 'utf8')).toContain(streamed.split('\n').slice(1, -2).join('\n'));
    });

    test('stays as it was when a backup is interrupted', async () => {
      const storage = await filledStore('EventStoreDB');
      await writeFile(file, 'yesterday');
      const stop = new AbortController();
      const options = { force: true, signal: stop.signal, onProgress: () => stop.abort() };
      await expect(writeBackup(storage, file, options)).rejects.toThrow('aborted');
      expect(await readdir(folder)).toEqual(['backup.jsonl']);
      expect(await readFile(file, 'utf8')).toBe('yesterday');
    });

    test('is not written for an empty store', async () => {
      const storage = await open(await emptyStore('PostgreSQL'));
      await expect(writeBackup(storage, file)).rejects.toThrow('nothing to back up');
      expect(await readdir(folder)).toEqual([]);
    });
  });
});
