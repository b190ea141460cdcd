import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runShiplock } from '../support/process.js';

let folder: string;
beforeAll(async () => void (folder = await mkdtemp(join(tmpdir(), 'shiplock-log-'))));
afterAll(() => rm(folder, { recursive: true }));

test('replay takes columns, a project and status words, and says how it read the file', async () => {
  const file = join(folder, 'sheet.csv');
  await writeFile(file, 'Kickoff,Wrap,Status,Ticket\n3/24/26 10:15,3/24/26 10:20,Degraded,T-1\n');
  const replay = (...args: string[]) => runShiplock(['replay', file, ...args], {});
  const choices = '--column at=Kickoff --column ended_at=Wrap --project shop --outcome degraded=failed'.split(
    ' ',
  );
  const [text, json, mistyped] = await Promise.all([
    replay(...choices),
    replay(...choices, '--compare', '--json'),
    replay('--column', 'begin=Kickoff'),
  ]);

  expect(text.stdout.split('\n').slice(0, 3)).toEqual([
    'Columns read: "Kickoff" as at, "Wrap" as endedAt, "Status" as outcome.',
    'Columns not read: "Ticket".',
    'Outcomes read: "Degraded" as failed.',
  ]);
  expect(text.stdout).toMatch(/shop \(production\)[^]*failed after 5 min/);
  expect(JSON.parse(json.stdout).reading.columns).toMatchObject({ at: ['Kickoff'], project: [] });
  expect(mistyped).toMatchObject({
    code: 64,
    stderr: expect.stringContaining('FIELD is one of at, project'),
  });
});
