import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { useHistoryServer } from './history-server.js';

const { server, folder, shiplock, freeze } = useHistoryServer();

test('a live replay uses throwaway projects, leaves no claim, and reports a server that answers otherwise', async () => {
  const same = await shiplock(
    'replay',
    'examples/triple-publish.csv',
    '--live',
    '--json',
    '--on-conflict',
    'queue',
  );
  const { answers, differences } = JSON.parse(same.stdout).live;
  expect([same.code, differences]).toEqual([0, 0]);
  expect(answers.map((each: any) => each.answer).sort()).toEqual(['201 granted', '202 queued', '202 queued']);
  expect(answers[0].project).toMatch(/^_replay\//);
  expect(await server.api.environment(answers[0].project)).toMatchObject({ current: null, queue: [] });
  expect(await server.api.audit(answers[0].project, { type: 'DeploymentCancelled' })).toHaveLength(3);

  await freeze('rehearsals', { project: '_replay/*' });
  const frozen = await shiplock('replay', 'examples/triple-publish.csv', '--live');
  expect(frozen).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('differs from the offline replay in 3 answers'),
  });
});

test('replay names the file and line of bad input, and prints JSON', async () => {
  const file = join(folder, 'bad.csv');
  await writeFile(file, 'at,project\n03/04/2026 10:00,shop\n');
  const [bad, good] = await Promise.all([
    shiplock('replay', file),
    shiplock('replay', file, '--date-order', 'dmy', '--json'),
  ]);
  expect(bad).toMatchObject({
    code: 64,
    stdout: '',
    stderr: expect.stringMatching(/bad.csv: Line 2: .*ambiguous/),
  });
  expect(JSON.parse(good.stdout)).toMatchObject({
    observed: { started: 1 },
    replayed: { rejected: 0 },
    lanes: [{ number: 1 }],
  });
});
