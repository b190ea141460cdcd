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

test('replay names every status word that it read, and dates the rows of a long log', async () => {
  const file = join(folder, 'long.csv');
  await writeFile(
    file,
    'start_ts,end_ts,app,image_tag,status\n1772619300,1772619360,shop,8,Success\n1772705700,1772705820,shop,9,Failed\n',
  );
  const { stdout } = await runShiplock(['replay', file], {});

  expect(stdout).toContain('Outcomes read: "Success" as succeeded, "Failed" as failed.');
  expect(stdout).toMatch(/#2 shop \(production\) 9, at 2026-03-05T10:15:00.000Z[^]*failed after 2 min/);
});
