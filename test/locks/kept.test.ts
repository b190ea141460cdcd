import { AgentTools } from '../../src/mcp/tools.js';
import { Shiplock } from '../../src/client/index.js';
import { useManualClockServer } from '../cli/run-fixture.js';
import { until } from '../support/until.js';
import { lockNamed, useDatabases } from './fixture.js';

const t = useManualClockServer();
const nextDatabase = useDatabases(() => t.api, { holdOnFailure: true });

const untilKept = (lock: string) =>
  until(async () => (await lockNamed(t.api, lock)).holders[0]?.status === 'kept');

test('the failed migration, `status` and a refused rollback each say that a lock is kept, and how to free it', async () => {
  const { lock, shop, migrate } = nextDatabase();
  for (const version of ['v1', 'v2']) await t.api.deploy(shop, { version });
  const failed = await t.start(['run', migrate, '--kind', 'task', '--on-conflict', 'queue', '--', 'false'])
    .exited;
  await untilKept(lock);
  const { deploymentId } = (await lockNamed(t.api, lock)).holders[0];
  const [held, locked, rollback] = await Promise.all([
    t.start(['status', migrate]).exited,
    t.start(['status', shop]).exited,
    t.start(['run', shop, '--rollback', '--on-conflict', 'reject', '--', 'true']).exited,
  ]);
  expect([failed.code, rollback.code]).toEqual([1, 75]);
  expect(failed.stderr).toMatch(new RegExp(`is on hold.*keeps the lock ${lock}.*repair`));
  expect(locked.stdout).toContain('no deploy or rollback can start here');
  for (const text of [failed.stderr, held.stdout, locked.stdout, rollback.stderr])
    expect(text).toContain(`shiplock force-release ${migrate} ${deploymentId} --reason TEXT`);
});

test.each(['reject', 'queue'] as const)(
  'an agent with onConflict %s waits for a lock in use, and asks its user about one that is kept',
  async (onConflict) => {
    const { lock, shop, blog, migrate } = nextDatabase();
    const tools = new AgentTools(new Shiplock({ url: t.api.url, token: t.api.token }));
    const publish = async (project: string) =>
      (
        await tools.publish(
          project,
          'production',
          { version: 'v1', onConflict },
          new AbortController().signal,
        )
      ).structuredContent;
    const migration = await t.api.claim(migrate, { kind: 'task' });
    expect(await publish(shop)).toMatchObject({ nextAction: 'wait' });
    await t.api.complete(migration, 'failed');
    await untilKept(lock);
    expect(await publish(blog)).toMatchObject({
      nextAction: 'ask_user',
      message: expect.stringContaining('until a person releases its hold'),
    });
  },
);
