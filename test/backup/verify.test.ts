import { join } from 'node:path';
import { createTestStorage, describeWithPostgres } from '../support/database.js';
import { runShiplock, serverVariables } from '../support/process.js';
import { startReplica } from '../support/replica.js';

describeWithPostgres('verify after a restore', () => {
  test('says that the views are empty, and that they match only once they are built', async () => {
    const [source, target] = await Promise.all([createTestStorage(), createTestStorage()]);
    try {
      const replica = await startReplica(source.settings);
      await replica.api.deploy('shop').finally(replica.stop);
      const file = join(source.settings.dataDir, 'backup.jsonl');
      await runShiplock(['backup', file], serverVariables(source.settings));
      const inTarget = (...args: string[]) => runShiplock(args, serverVariables(target.settings));
      await inTarget('restore', file);

      const before = await inTarget('verify');
      expect(before).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/views are empty.*not checked/),
      });
      expect(before.stdout).not.toContain('views match');
      await inTarget('rebuild');
      expect((await inTarget('verify')).stdout).toContain('the views match the log');
    } finally {
      await Promise.all([source.drop(), target.drop()]);
    }
  }, 90_000);
});
