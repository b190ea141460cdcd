import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jest } from '@jest/globals';
import { DatabaseUnavailableError, type Database } from '../../src/database/database.js';
import { openDatabase } from '../../src/database/open-database.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage } from '../support/database.js';
import { until } from '../support/until.js';

const SLOW_START = { timeoutMs: 100_000 };
jest.setTimeout(120_000);

const cleanUp = useCleanUp();
afterEach(() => jest.restoreAllMocks());

async function newDataDir() {
  const { settings, drop } = await createTestStorage({ embedded: true, firstStart: true });
  cleanUp(drop);
  return settings.dataDir;
}

function startWriter(dataDir: string) {
  const script = fileURLToPath(new URL('embedded-writer.js', import.meta.url));
  const child = spawn(process.execPath, [script, dataDir], { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  let output = '';
  child.stdout.on('data', (text) => (output += text));
  const kill = () => (child.kill('SIGKILL'), closed);
  cleanUp(kill);
  return { child, kill, acknowledged: () => output.split('\n').length - 1 };
}

test('a directory survives kills during the first start and during writes, and has one user at a time', async () => {
  const dataDir = await newDataDir();
  const first = startWriter(dataDir);
  await until(() => fs.readdirSync(join(dataDir, 'database/postgres.new')).length > 0, SLOW_START);
  await first.kill();

  const second = startWriter(dataDir);
  await until(() => second.acknowledged() > 50, SLOW_START);
  second.child.kill('SIGSTOP');
  await expect(openDatabase({ dataDir })).rejects.toThrow(
    `Another process is using the data directory ${dataDir}`,
  );
  await second.kill();

  const database = await openDatabase({ dataDir });
  cleanUp(() => database.close());
  const kept = await database.query('select from numbers where n <= $1', [second.acknowledged()]);
  expect(kept).toHaveLength(second.acknowledged());
  expect(fs.readdirSync(join(dataDir, 'database')).sort()).toEqual(['lock', 'postgres']);
  expect(fs.statSync(join(dataDir, 'database')).mode & 0o777).toBe(0o700);
});

test('a directory of another PostgreSQL version is refused, and left unlocked', async () => {
  const dataDir = await newDataDir();
  fs.mkdirSync(join(dataDir, 'database/postgres'), { recursive: true });
  fs.writeFileSync(join(dataDir, 'database/postgres/PG_VERSION'), '16\n');
  await expect(openDatabase({ dataDir })).rejects.toThrow('belongs to PostgreSQL 16');
  await expect(openDatabase({ dataDir })).rejects.toThrow('belongs to PostgreSQL 16');
});

describe('an open embedded database', () => {
  let database: Database;
  let cluster: string;
  let drop: () => Promise<void>;

  beforeAll(async () => {
    const storage = await createTestStorage({ embedded: true, firstStart: true });
    drop = storage.drop;
    cluster = join(storage.settings.dataDir, 'database/postgres');
    database = await openDatabase({ dataDir: storage.settings.dataDir });
    await database.query('create table numbers (n int)');
  });
  afterAll(() => database.close().then(drop));

  const walFiles = () =>
    fs.readdirSync(join(cluster, 'pg_wal')).filter((name) => /^[0-9A-F]{24}$/.test(name));
  const insert = () => database.query('insert into numbers values (1)');

  test('leaves the exit code alone', () => {
    expect(process.exitCode).toBeUndefined();
  });

  test('syncs its log before it acknowledges a commit', async () => {
    const { fsyncSync } = fs;
    const synced = new Set<number>();
    jest.spyOn(fs, 'fsyncSync').mockImplementation((descriptor) => {
      fsyncSync(descriptor);
      synced.add(fs.fstatSync(descriptor).ino);
    });
    const log = walFiles().map((name) => fs.statSync(join(cluster, 'pg_wal', name)).ino);
    for (let commit = 0; commit < 10; commit++) {
      synced.clear();
      await insert();
      expect(log.some((inode) => synced.has(inode))).toBe(true);
    }
  });

  test('lets the event loop turn between calls', async () => {
    let turned = false;
    const busy = Promise.all(Array.from({ length: 5 }, insert));
    setImmediate(() => (turned = true));
    await busy;
    expect(turned).toBe(true);
  });

  test('vacuums, analyses and trims its log while in use', async () => {
    await database.query('insert into numbers select generate_series(1, 20000); update numbers set n = 0');
    for (let segment = 0; segment < 10; segment++)
      await database.query('select pg_switch_wal()').then(insert);
    const sql = `select from pg_stat_user_tables
      where relname = 'numbers' and n_dead_tup = 0 and vacuum_count > 0 and analyze_count > 0`;
    await until(async () => (await database.query(sql)).length === 1 && walFiles().length <= 7);
  });

  test('fails closed when the disk fails, and recovers when it works again', async () => {
    const lost = jest.fn();
    database.onConnectionLost(lost);
    await database.query('insert into numbers values (42)');
    const brokenDisk = jest.spyOn(fs, 'fsyncSync').mockImplementation(() => {
      throw Object.assign(new Error('I/O error'), { code: 'EIO' });
    });
    await expect(insert()).rejects.toThrow(/is unavailable: could not fsync/);
    await expect(database.query('select 1')).rejects.toThrow(DatabaseUnavailableError);
    expect(lost).toHaveBeenCalled();

    brokenDisk.mockRestore();
    expect(await until(() => database.query('select n from numbers where n = 42'), SLOW_START)).toEqual([
      { n: 42 },
    ]);
    expect(process.exitCode).toBeUndefined();
  });
});
