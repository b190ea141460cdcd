import { INPUT_LIMITS, readIncident } from '../../src/replay/index.js';

const HEADER = 'at,project,environment,actor,version,endedAt,outcome';
const ROWS = [
  '2026-03-14T10:15:00.000Z,shop,production,button,v1,2026-03-14T10:15:31.000Z,failed',
  '2026-03-14T10:15:00.084Z,shop,production,agent,v2,2026-03-14T10:15:42.500Z,succeeded',
];
const CLEAN = [HEADER, ...ROWS, ''].join('\n');
const objects = ROWS.map((row) =>
  Object.fromEntries(row.split(',').map((cell, index) => [HEADER.split(',')[index], cell])),
);
const withTimes = (write: (time: Date) => string | number) =>
  CLEAN.replaceAll(/\d{4}-[^,]+Z/g, (time) => String(write(new Date(time))));

test.each(
  Object.entries({
    'a byte-order mark': `\uFEFF${CLEAN}`,
    CRLF: CLEAN.replaceAll('\n', '\r\n'),
    semicolons: CLEAN.replaceAll(',', ';'),
    tabs: CLEAN.replaceAll(',', '\t'),
    'spaces and quotes': CLEAN.replaceAll(/[^,\n]+/g, '"$&"').replaceAll(',', ', '),
    'upper case': CLEAN.replace(HEADER, HEADER.toUpperCase())
      .replace('shop', 'Shop')
      .replace('failed', 'FAILURE'),
    snake_case: CLEAN.replace('endedAt', 'ended_at'),
    'extra columns': CLEAN.replaceAll(/^.+$/gm, 'id,$&,"a, b"'),
    'empty rows': CLEAN.replaceAll('\n', '\n\n,,,,,,\n'),
    'a title': `Deploys, March\n\n${CLEAN}`,
    'unsorted rows': [HEADER, ...ROWS.toReversed()].join('\n'),
    'a repeated header': [HEADER, ROWS[0], HEADER, ROWS[1]].join('\n'),
    'PostgreSQL times': withTimes((time) => time.toISOString().replace('T', ' ').replace('Z', '000+00')),
    'epoch milliseconds': withTimes((time) => time.getTime()),
    'epoch seconds': withTimes((time) => time.getTime() / 1000),
    'JSON Lines': objects
      .map((row) => JSON.stringify({ ...row, at: Date.parse(row.at), more: {} }))
      .join('\r\n\r\n'),
    'a JSON array': JSON.stringify(objects, null, 2),
    'one pretty object after another': objects
      .map((row) => JSON.stringify({ ...row, note: 'a "}" and a \\' }, null, 2))
      .join('\n'),
    'pages one after another': objects.map((row) => JSON.stringify([row])).join(''),
    'a list of pages': JSON.stringify(objects.map((row) => ({ deployments: [row] }))),
    'a list deep in an object': JSON.stringify({ data: { history: { nodes: objects } } }, null, 2),
    'its own headers': CLEAN.replace(HEADER, 'Started at,Service,Env,Deployed by,Commit,finished_at,Status'),
    "psql's unaligned form": `${CLEAN.replaceAll(',', '|')}(2 rows)\n`,
  }),
)('a file with %s reads as the clean one does', (_what, text) => {
  const { notes, requests, assumptions, typicalMs } = readIncident(text);
  const clean = readIncident(CLEAN);
  expect([requests, assumptions, typicalMs]).toEqual([clean.requests, clean.assumptions, clean.typicalMs]);
  expect(notes).toEqual(text.startsWith('Deploys') ? ['Deploys, March'] : []);
});

test.each([
  ['oldest', ['10:14,a', '10:15,z', '10:15,b'], /upper one came first/],
  ['newest', ['10:15,b', '10:15,z', '10:14,a'], /lower one came first/],
])('rows of one minute keep their order in a file that starts with the %s', (_end, rows, said) => {
  const lines = rows.map((row) => `shop,2026-03-04 ${row}`);
  const { requests, assumptions } = readIncident(['project,at,version', ...lines].join('\n'));
  expect(requests.map(({ request }) => request.version)).toEqual(['a', 'z', 'b']);
  expect(assumptions).toContainEqual(expect.stringMatching(said));
});

test('what is missing is assumed, and said', () => {
  const text = `${CLEAN}2026-03-14T11:00:00Z,shop,,,,NULL,`;
  expect(readIncident(text).assumptions).toEqual([
    'No environment in 1 row: assumed production.',
    'No endedAt in 1 row: assumed a duration of 42.4 s.',
    'No outcome in 1 row: assumed a success.',
  ]);
  const { at, observed } = readIncident(text, { durationSeconds: 5 }).requests[2]!;
  expect(observed).toMatchObject({ status: 'succeeded', endedAt: at + 5000 });
});

test.each([
  ['03/04/2026,shop,,,,,', /ambiguous/],
  ['2026-02-30T10:00:00Z,shop,,,,,', /is not a real time/],
  ['2026-03-04,shop,,,,,', /with a time of day/],
  ['2026-03-04 10:00 IST,shop,,,,,', /not a clear time zone/],
  ['46085.42,shop,,,,,', /since 1970/],
  ['1.77262E+12,shop,,,,,', /is not a date/],
  [',shop,,,,,', /"at" is missing/],
  ['1772619300,,,,,,', /"project" is missing/],
  ['1772619300,shop,,,,1772619200,', /"endedAt" is 1 min 40 s before/],
  ['1772619300,shop,,,,,maybe', /"maybe" in "outcome" is not a known outcome.*--outcome maybe=MEANING/],
  ['1772619300,shop,prod', /has 3 cells and the header 7/],
  ['1772619300,shop,,last, first,,,failed', /has 8 cells/],
  ['1772619300,"shop,,,,,', /never closed/],
])('the row %s is refused with its line', (row, cause) => {
  const read = () =>
    readIncident(`Title\n${HEADER}\n1772619300,shop,,"two\nlines",,,\n\n${row}\n${ROWS[0]}\n`);
  expect(read).toThrow(/^Line 6: /);
  expect(read).toThrow(cause);
});

test.each([
  ['', /is empty/],
  [HEADER, /has no rows/],
  ['10:15 shop', /No header names the columns.*"10:15 shop"/],
  ['Zeit,Dienst\n1,2', /No column says when a deploy began.*"Zeit", "Dienst".*--column at=NAME/],
  ['at,team\n1772619300,a', /No column names the project.*--column project=NAME.*--project NAME/],
  ['[{"at":1772619300,"project":"shop"},{"at":"soon","project":"shop"}]', /^Item 2: In "at"/],
  ['at,project,AT\n1,2,3', /"at" twice/],
  ['{"at":1772619300,"project":"shop"}\n{"at":', /^Line 2: This is not valid JSON/],
  ['{"at":1772619300,"project":["shop"]}', /^Line 1: "project" must be a text/],
])('the file %j is refused', (text, cause) => expect(() => readIncident(text)).toThrow(cause));

test('more rows than the limit are refused before any is read', () => {
  expect(() => readIncident(`at,project\n${'x,y\n'.repeat(INPUT_LIMITS.rows + 1)}`)).toThrow(
    /over 500,000 rows/,
  );
});

test('a name that resembles a missing value is kept', () => {
  const { requests } = readIncident('at,project,actor\n1772619300,shop,Nat\n1772619301,shop,NaN');
  expect(requests.map(({ request }) => request.actor)).toEqual(['Nat', undefined]);
});

test('a false failure that rests on missing versions is said to', () => {
  const text = 'at,project,endedAt,outcome\n1772619300,shop,1772619400,failed\n1772619310,shop,1772619400,ok';
  expect(readIncident(text).assumptions).toContainEqual(expect.stringMatching(/^No version in 1 row/));
});
