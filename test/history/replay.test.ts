import { readdirSync, readFileSync } from 'node:fs';
import {
  comparePolicies,
  EXAMPLES,
  explain,
  readIncident,
  replay,
  stateAt,
  stepsOf,
} from '../../src/replay/index.js';
import { describeExplanation } from '../../src/wording/index.js';

const example = (name: string) => readIncident(readFileSync(`examples/${name}.csv`, 'utf8'));
const START = 1_772_619_300;
const seconds = (at?: number) => at && at / 1000 - START;

/** Rows of start and end in seconds, and outcome. The versions count from v1. */
function rows(...deploys: [number, number, string?][]) {
  const lines = deploys.map(
    ([at, end, outcome = 'ok'], n) => `${START + at},${START + end},${outcome},shop,v${n + 1}`,
  );
  return readIncident(['at,endedAt,outcome,project,version', ...lines].join('\n'));
}

test('every example is listed, and says that it is a reconstruction', () => {
  const files = readdirSync('examples').filter((file) => file.endsWith('.csv'));
  expect(EXAMPLES.map(({ file }) => file).sort()).toEqual(files.sort());
  for (const file of files) expect(example(file.slice(0, -4)).notes.join()).toContain('A reconstruction');
});

test('the triple publish starts one deploy in place of three', () => {
  const result = replay(example('triple-publish'));
  expect(result.observed).toMatchObject({ started: 3, overlaps: 2, falseFailures: 2, rejected: 0 });
  expect(result.replayed).toMatchObject({
    started: 1,
    overlaps: 0,
    falseFailures: 0,
    rejected: 2,
    live: [{ version: 'v1' }],
  });
  expect(result.lanes.map((lane) => [lane.at - result.from, stepsOf(lane.replayed)[0]!.text])).toEqual([
    [0, '201 granted: the environment is free'],
    [41, '409 publish_in_progress: #1 is running, heard from 41 ms ago'],
    [84, '409 publish_in_progress: #1 is running, heard from 84 ms ago'],
  ]);
  expect(replay(example('triple-publish'))).toEqual(result);
});

test('the state at an instant shows the overlap on one side, and the live version staying on both', () => {
  const result = replay(example('triple-republish'));
  const at = (side: 'observed' | 'replayed', ms: number) => {
    const { running, live } = stateAt(result, side, result.from + ms)[0]!;
    return [running.map((lane) => lane.number), live?.version];
  };
  expect(at('observed', 60_083)).toEqual([[2, 3], 'v1']);
  expect(at('replayed', 60_084)).toEqual([[2], 'v1']);
  expect(at('replayed', 200_000)).toEqual([[], 'v2']);
});

test('a crashed holder is told apart from a live one, and the lease sets how long it blocks', () => {
  const result = replay(example('crashed-holder'));
  const explained = (number: number) =>
    describeExplanation(explain(result, result.lanes[number - 1]!)!).join('\n');
  expect(explained(2)).toMatch(/Heartbeating: yes/);
  expect(explained(3)).toMatch(
    /Heartbeating: no.*55 s earlier.*\nBlock ended: +2026-03-04T10:20:00.000Z.*abandoned/,
  );
  expect(replay(example('crashed-holder'), { leaseSeconds: 30 }).replayed).toMatchObject({
    rejected: 1,
    abandoned: 1,
  });
});

test('a slow build keeps its claim under any lease, and each policy deals with the saves behind it', () => {
  const { observed, policies } = comparePolicies(example('slow-build'), { leaseSeconds: 1 });
  expect(observed).toMatchObject({ overlaps: 1, live: [{ version: 'v1' }] });
  expect(policies).toMatchObject({
    reject: { started: 1, rejected: 2, abandoned: 0, live: [{ version: 'v1' }] },
    queue: { started: 3, abandoned: 0, live: [{ version: 'v3' }] },
    latest: { started: 2, superseded: 1, live: [{ version: 'v3' }] },
    cancel: { started: 3, longestWaitMs: 100, live: [{ version: 'v3' }] },
  });
});

test('waiters run in turn for as long as they did, however long they wait', () => {
  const { lanes, replayed } = replay(rows([0, 4000], [1, 11, 'failed'], [2, 7]), { onConflict: 'queue' });
  expect(
    lanes.map(({ replayed: run }) => [seconds(run.startedAt), seconds(run.endedAt), run.status]),
  ).toEqual([
    [0, 4000, 'succeeded'],
    [4000, 4010, 'failed'],
    [4010, 4015, 'succeeded'],
  ]);
  expect(replayed).toMatchObject({ totalWaitMs: 8_007_000, longestWaitMs: 4_008_000 });
});

test('a debounce counts from the first save of a burst', () => {
  const { lanes } = replay(rows([0, 1], [4, 5], [8, 9], [12, 13]), {
    onConflict: 'latest',
    debounceSeconds: 10,
  });
  expect(lanes.map(({ replayed: run }) => seconds(run.startedAt) ?? run.supersededBy)).toEqual([
    2, 3, 10, 22,
  ]);
});

test('a deploy that starts as another ends is no overlap, and neither is one elsewhere', () => {
  const apart = { observed: { overlaps: 0 }, replayed: { rejected: 0 } };
  expect(replay(rows([0, 10], [10, 20]))).toMatchObject(apart);
  expect(
    replay(readIncident(`at,project,environment\n${START},a,x\n${START},a,y\n${START},b,x`)),
  ).toMatchObject(apart);
});

test('a failure is not called false without a success of the same version', () => {
  const { observed, lanes } = replay(rows([0, 10, 'failed'], [5, 20]));
  expect([observed.falseFailures, lanes[0]!.replayed.status]).toEqual([0, 'failed']);
});
