import { decodeText, readIncident, type ReadOptions } from '../../src/replay/index.js';

const AT = '2026-03-04T10:15:00Z';
/** How each deploy ended, in a log with these further columns. */
const endings = (header: string, rows: string[], options?: ReadOptions) =>
  readIncident(
    [`at,project,${header}`, ...rows.map((row) => `${AT},shop,${row}`)].join('\n'),
    options,
  ).requests.map(({ observed }) => observed.status);

test.each([
  ['outcome,conclusion', ['completed,failure', 'completed,success'], ['failed', 'succeeded']],
  ['status', ['Failed', 'OK'], ['failed', 'succeeded']],
  ['outcome,status', [',Failed', 'crashed,failed', 'ok,200'], ['failed', 'abandoned', 'succeeded']],
  ['Type', ['Success', 'Failure'], ['succeeded', 'failed']],
  ['success', ['t', 'FALSE'], ['succeeded', 'failed']],
  ['failed', ['1', '0'], ['failed', 'succeeded']],
  ['state', ['superseded', 'deactivated', 'INACTIVE'], ['succeeded', 'succeeded', 'succeeded']],
  ['conclusion', ['startup_failure', 'skipped', 'timed_out'], ['failed', 'failed']],
])('the columns %s with %j', (header, rows, expected) => expect(endings(header, rows)).toEqual(expected));

test('columns that contradict each other are refused until one is chosen', () => {
  const read = (options?: ReadOptions) => endings('result,status', ['success,failed'], options);
  expect(read).toThrow(/^Line 2: "result" says "success", but "status" says "failed".*--column outcome=/);
  expect(read({ columns: { outcome: 'status' } })).toEqual(['failed']);
});

test('a word can be given a meaning, also in place of its usual one', () => {
  const rows = ['completed,Degraded', 'superseded,', 'ok,'];
  expect(() => endings('outcome,status', rows)).toThrow(/"Degraded" in "status".*--outcome Degraded=MEANING/);
  expect(
    endings('outcome,status', rows, { outcomes: { degraded: 'failed', superseded: 'ignored' } }),
  ).toEqual(['failed', 'succeeded']);
});

test('a success that is only inferred, and a row that is left out, are both said', () => {
  const { assumptions } = readIncident(`at,project,status\n${AT},shop,inactive\n${AT},shop,skipped`);
  expect(assumptions.slice(0, 2)).toEqual([
    'Left out as never deployed: 1 row with "skipped".',
    'Only "inactive" as the outcome of 1 row: assumed a success.',
  ]);
});

test('columns can be chosen or turned off, and the reading says which was used', () => {
  const text = 'Bericht, März\nBeginn;Dienst;Ende;Status\n24.03.26 10:15;Laden;24.03.26 10:17;egal';
  const columns = { at: 'beginn', project: 'Dienst', endedAt: 'Ende', outcome: '' };
  const { requests, reading, notes } = readIncident(text, { columns });
  expect(requests).toMatchObject([
    { project: 'laden', observed: { endedAt: Date.parse('2026-03-24T10:17Z') } },
  ]);
  expect(reading!.columns).toMatchObject({ at: ['Beginn'], endedAt: ['Ende'], outcome: [] });
  expect(notes).toEqual(['Bericht, März']);
  expect(() => readIncident(text, { columns: { ...columns, actor: 'Wer' } })).toThrow(
    'There is no column "Wer" to read as actor. The columns are "Beginn", "Dienst", "Ende", "Status".',
  );
});

test.each([
  ['Date,Start,End,App', '2026-03-04,10:15,10:16:30,shop', {}],
  ['at,project,Duration (min)', `${AT},shop,1.5`, {}],
  ['at,project,duration_ms', `${AT},shop,90000`, {}],
  ['at,project,Took', `${AT},shop,0:01:30`, { columns: { duration: 'Took' } }],
])('the columns %s give a start and an end', (header, row, options) => {
  const { at, observed } = readIncident(`${header}\n${row}`, options).requests[0]!;
  expect([at, observed.endedAt]).toEqual([Date.parse(AT), Date.parse(AT) + 90_000]);
});

test('a project names the rows of one, and picks from the rows of several', () => {
  const projects = (text: string, project: string) =>
    readIncident(text, { project }).requests.map((entry) => entry.project);
  const several = `at,service\n${AT},shop\n${AT},blog`;
  expect(projects(`at,version\n${AT},v1`, 'Shop')).toEqual(['shop']);
  expect(projects(`at,service\n${AT},acme/store`, 'shop')).toEqual(['shop']);
  expect(projects(several, 'blog')).toEqual(['blog']);
  expect(() => projects(several, 'wiki')).toThrow(
    'No row has the project "wiki". The projects are "shop", "blog".',
  );
});

test.each([
  ['Windows-1252', Buffer.from('at,project\n1772619300,müller', 'latin1')],
  ['UTF-16', Buffer.from('\uFEFFat,project', 'utf16le')],
  ['.xlsx', Buffer.from('504b03041400060008000000210062ee9d68', 'hex')],
])('%s is refused by name', (kind, bytes) => expect(() => decodeText(bytes)).toThrow(kind));
