import { useManualClockServer } from '../cli/run-fixture.js';
import { useDatabases } from './fixture.js';

const t = useManualClockServer();
const nextDatabase = useDatabases(() => t.api);
const DEPLOY = ['--', 'echo', 'deployed'];

test('a waiting run, `status` and `locks` say who has the lock, and the run goes on when it is free', async () => {
  const { lock, shop, migrate } = nextDatabase();
  const migration = await t.api.claim(migrate, { version: 'm42' });
  const run = t.start(['run', shop, '--version', 'v7', '--on-conflict', 'queue', ...DEPLOY]);
  const blocker = `${migrate} (production), run by admin, has ${lock}`;
  await run.says(/has db-/);
  const [status, locks] = await Promise.all([t.start(['status', shop]).exited, t.start(['locks']).exited]);
  expect(status.stdout).toContain(blocker);
  expect(locks.stdout).toMatch(/holding +exclusive .*m42.*\n.*waiting +shared .*v7/);
  await t.api.complete(migration);
  const exit = await run.exited;
  expect(exit).toMatchObject({ code: 0, stdout: 'deployed\n' });
  expect(exit.stderr).toContain(`waiting for the lock ${lock} (shared): ${blocker}`);
});

test('a run that will not wait exits 75 and names the lock, whatever its scope', async () => {
  const { lock, shop, migrate } = nextDatabase();
  await t.api.claim(migrate);
  const { token } = await t.api.withToken('deployer', { projects: [shop] });
  const args = ['run', shop, '--on-conflict', 'reject', ...DEPLOY];
  const exits = await Promise.all([t.start(args).exited, t.start(args, { SHIPLOCK_TOKEN: token! }).exited]);
  const refused = { code: 75, stdout: '', stderr: expect.stringContaining(`The lock "${lock}" is busy`) };
  expect(exits).toMatchObject([refused, refused]);
});
