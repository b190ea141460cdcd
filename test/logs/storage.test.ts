import { LIMITS } from '../../src/contract/index.js';
import { Database } from '../../src/database/database.js';
import { erase } from '../erasure/site.js';
import { newProject } from '../support/api.js';
import { createTestStorage, describeWithPostgres } from '../support/database.js';
import { serve } from '../support/process.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { logPath, wholeLog, writeLog } from './log-api.js';

const DAY = 24 * 3600;
const ODD_TEXT = '\uFEFFé日本😀\0\x1b[31m\\x00\r\n';

describe('a deployment’s log', () => {
  const cluster = useReplicas({ variables: { SHIPLOCK_LOG_DAYS: '2' } });
  let claim;
  const write = async (offset, text) => (await writeLog(cluster.api, claim, offset, text)).body;
  const read = async (query = '') => (await cluster.api.get(`${logPath(claim)}?${query}`)).body;
  beforeEach(async () => void (claim = await cluster.api.claim(newProject())));

  test('is absent until the first write, which may be empty', async () => {
    expect(await read()).toEqual({ text: '', next: 0, ended: false, size: null });
    expect(await write(7, '')).toEqual({ next: 0, conflict: false });
    await cluster.api.complete(claim);
    expect(await read()).toEqual({ text: '', next: 0, ended: true, size: 0 });
  });

  test('says that its end may be missing, until a silent holder reports after all', async () => {
    await write(0, 'migrating\n');
    cluster.clock.advance(400);
    await until(async () => (await read()).ended);
    expect((await read()).text).toMatch(/^migrating\n\n\[.*end of this log may be missing.*\]\n$/);
    await cluster.api.complete(claim, 'failed');
    expect((await read()).text).toBe('migrating\n');
  });

  test('counts bytes of UTF-8, and returns any text as it came', async () => {
    const length = Buffer.byteLength(ODD_TEXT);
    expect((await write(0, ODD_TEXT)).next).toBe(length);
    expect((await write(length, 'half \ud83d')).next).toBe(length + 8);
    expect((await read()).text).toBe(`${ODD_TEXT}half \uFFFD`);
    expect((await read('offset=6')).text).toMatch(/^本😀/);
    expect((await read('tail=8')).text).toBe('half \uFFFD');
    expect(await read('offset=999')).toMatchObject({ text: '', next: 999 });
  });

  test('adds only what is new, and never changes what it has', async () => {
    await write(0, 'one\n');
    expect(await write(0, 'one\n')).toEqual({ next: 4, conflict: false });
    expect(await write(0, 'one\ntwo\n')).toEqual({ next: 8, conflict: false });
    expect(await write(4, 'other text\n')).toEqual({ next: 8, conflict: true });
    expect((await read()).text).toBe('one\ntwo\n');
  });

  test('shows a gap, until a late chunk fills it', async () => {
    await write(0, 'one\n');
    await write(8, 'three\n');
    expect((await read()).text).toBe('one\n\n[… 4 bytes of this log were not kept …]\nthree\n');
    await write(4, 'two\n');
    expect((await read()).text).toBe('one\ntwo\nthree\n');
  });

  test('takes from a late chunk every part that it lacks', async () => {
    await write(2, 'c');
    await write(5, 'f');
    expect(await write(0, 'abcdefgh')).toEqual({ next: 8, conflict: false });
    expect((await read()).text).toBe('abcdefgh');
  });

  test('keeps 10 MB whole, and of more the start and the end', async () => {
    const size = 256 * 1024;
    const chunk = (index) => `<${index}>`.padEnd(size, '.');
    for (let index = 0; index < 40; index++) await write(index * size, chunk(index));
    expect((await wholeLog(cluster.api, claim)).length).toBe(LIMITS.logBytes);
    for (const index of [40, 41, 42, 9]) await write(index * size, chunk(index));
    const kept = (await wholeLog(cluster.api, claim)).replace(/\.+/g, '');
    const numbers = (from, count) => Array.from({ length: count }, (_, at) => `<${from + at}>`).join('');
    expect(kept).toBe(`${numbers(0, 8)}\n[… 786,432 bytes of this log were not kept …]\n${numbers(11, 32)}`);
  });

  test('takes the holder’s lines for ten minutes after the end, and no one else’s', async () => {
    expect((await writeLog(cluster.api, { ...claim, claimToken: 'other' }, 0, 'x')).body.code).toBe(
      'claim_lost',
    );
    const waiter = await cluster.api.claim(claim.deployment.project, { onConflict: 'queue' });
    expect((await writeLog(cluster.api, waiter, 0, 'x')).body.code).toBe('not_claimed');
    await cluster.api.forceRelease(claim);
    expect((await write(0, 'stopping\n')).next).toBe(9);
    cluster.clock.advance(11 * 60);
    expect((await write(9, 'late\n')).code).toBe('claim_lost');
    expect((await read()).text).toBe('stopping\n');
  });

  test('takes lines from an expired token that began the deployment, but not from a revoked one', async () => {
    const expiresAt = cluster.clock.iso(10);
    const name = newProject('ci');
    const job = await cluster.api.withToken('deployer', { name, expiresAt });
    const own = await job.claim(newProject());
    cluster.clock.advance(11);
    expect((await writeLog(job, own, 0, 'mine')).status).toBe(200);
    expect((await writeLog(job, claim, 0, 'theirs')).status).toBe(401);
    expect((await job.get(logPath(own))).status).toBe(401);
    await cluster.api.send('DELETE', `/v1/tokens/${name}`);
    expect((await writeLog(job, own, 4, 'more')).status).toBe(401);
  });

  test('is deleted with its project, and no other is', async () => {
    const other = await cluster.api.claim(newProject());
    await Promise.all([write(0, 'mine'), writeLog(cluster.api, other, 0, 'theirs')]);
    await cluster.api.complete(claim);
    await erase(cluster.api, claim.deployment.project);
    const ofProject = 'select from shiplock.deploy_logs where project = $1';
    const database = cluster.replicas[0].app.get(Database);
    await until(async () => (await database.query(ofProject, [claim.deployment.project])).length === 0);
    expect(await wholeLog(cluster.api, other)).toBe('theirs');
  });

  test('is deleted SHIPLOCK_LOG_DAYS after its last write', async () => {
    await write(0, 'old');
    cluster.clock.advance(DAY);
    const newer = await cluster.api.claim(newProject());
    await writeLog(cluster.api, newer, 0, 'newer');
    cluster.clock.advance(DAY + 1);
    await cluster.restart();
    await until(async () => (await read()).size === null);
    expect(await wholeLog(cluster.api, newer)).toMatch(/^newer/);
    const chunks = 'select from shiplock.deploy_log_chunks where deployment_id = $1';
    expect(await cluster.replicas[0].app.get(Database).query(chunks, [claim.deployment.id])).toEqual([]);
  });

  test.each([
    ['forward', 365 * DAY],
    ['back', -365 * DAY],
  ])('is kept for just as long when the clock steps %s', async (_direction, seconds) => {
    await write(0, 'old');
    cluster.clock.advance(DAY);
    const before = await cluster.api.claim(newProject());
    await writeLog(cluster.api, before, 0, 'before');
    cluster.clock.step(seconds);
    const after = await cluster.api.claim(newProject());
    await writeLog(cluster.api, after, 0, 'after');
    cluster.clock.advance(DAY + 1);
    await cluster.restart();
    await until(async () => (await read()).size === null);
    expect(await wholeLog(cluster.api, before)).toMatch(/^before/);
    expect(await wholeLog(cluster.api, after)).toMatch(/^after/);
    cluster.clock.advance(DAY);
    await cluster.restart();
    await until(
      async () => (await wholeLog(cluster.api, before)) + (await wholeLog(cluster.api, after)) === '',
    );
  });
});

describeWithPostgres('a log on two replicas', () => {
  const cluster = useReplicas({ count: 2 });

  test('holds each chunk once when both get it at once', async () => {
    const claim = await cluster.api.claim(newProject());
    const lines = Array.from({ length: 20 }, (_, index) => `line ${index + 10}\n`);
    for (const [index, line] of lines.entries()) {
      const answers = await Promise.all(
        [0, 1, 0, 1].map((via) => writeLog(cluster.via(via), claim, 8 * index, line)),
      );
      for (const { body } of answers) expect(body).toEqual({ next: 8 * index + 8, conflict: false });
    }
    expect(await wholeLog(cluster.via(1), claim)).toBe(lines.join(''));
  });

  test('wakes a follower on the other for a line, and for the end', async () => {
    const claim = await cluster.api.claim(newProject());
    const follow = async (offset) =>
      (await cluster.via(1).get(`${logPath(claim)}?offset=${offset}&wait=60`)).body;
    const first = follow(0);
    await wholeLog(cluster.via(1), claim);
    await writeLog(cluster.api, claim, 0, 'one\n');
    expect(await first).toMatchObject({ text: 'one\n', ended: false });
    const second = follow(4);
    await wholeLog(cluster.via(1), claim);
    await cluster.api.complete(claim, 'failed');
    expect(await second).toMatchObject({ text: '', next: 4, ended: true });
  });
});

test('the embedded database keeps what it has confirmed, even if it is killed', async () => {
  const { settings, drop } = await createTestStorage({ embedded: true });
  let server = await serve(settings);
  try {
    const claim = await server.api.claim(newProject());
    for (const text of ['', ODD_TEXT, `${ODD_TEXT}more`]) await writeLog(server.api, claim, 0, text);
    await server.stop('SIGKILL');
    server = await serve(settings);
    expect(await wholeLog(server.api, claim)).toBe(`${ODD_TEXT}more`);
  } finally {
    await server.stop();
    await drop();
  }
}, 90_000);
