import { useManualClockServer } from './run-fixture.js';

const t = useManualClockServer();
const deploy = (body: object) => t.api.deploy(t.project, body);
const claim = (body: object = {}) => t.api.claim(t.project, body);
const skipping = (...options: string[]) => t.run('echo deployed', ['--skip-outdated', ...options]);

async function expectVerdict(run: ReturnType<typeof skipping>, code: number, why: RegExp) {
  expect(await run.exited).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(why) });
}

describe('a refused request with sequence 10', () => {
  test.each<[string, () => Promise<unknown>, RegExp]>([
    ['11 is running', () => claim({ sequence: 11 }), /sequence 11\) is running/],
    ['110 waits for a worker', () => claim({ sequence: 110, runBy: 'orchestrator' }), /is waiting/],
    [
      '11 went live 59 minutes ago',
      () => deploy({ sequence: 11 }).then(() => t.clock.advance(3540)),
      /is live/,
    ],
  ])('is skipped when %s', async (_, given, why) => {
    await given();
    await expectVerdict(skipping('--sequence', '10'), 0, why);
  });

  test.each<[string, () => Promise<unknown>, RegExp]>([
    ['111 is live', () => deploy({ sequence: 111 }), /more than 100 ahead/],
    [
      '11 went live 61 minutes ago',
      () => deploy({ sequence: 11 }).then(() => t.clock.advance(3660)),
      /more than an hour ago/,
    ],
    [
      '11 failed',
      async () => t.api.complete(await claim({ sequence: 11 }), 'failed'),
      /no deploy of its counter/,
    ],
    ['11 is being cancelled', async () => t.api.cancel(await claim({ sequence: 11 })), /asked to stop/],
    ['11 is a destroy', () => claim({ sequence: 11, kind: 'destroy' }), /no deploy of its counter/],
    [
      '11 is live, but a later deploy failed',
      () => deploy({ sequence: 11 }).then(async () => t.api.complete(await claim(), 'failed')),
      /uncertain/,
    ],
    [
      'a higher number of another counter has gone over 11',
      () => deploy({ sequence: 11 }).then(() => deploy({ sequence: 12, counter: 'other' })),
      /no deploy of its counter/,
    ],
  ])('exits 79 when %s', async (_, given, why) => {
    await given();
    await expectVerdict(skipping('--sequence', '10'), 79, why);
  });

  test('is skipped for a newer deploy of its named counter', async () => {
    await claim({ sequence: 11, counter: 'release' });
    await expectVerdict(skipping('--sequence', '10', '--counter', 'release'), 0, /is running/);
  });

  test('exits 79 if it is a task', async () => {
    await claim({ sequence: 11 });
    await expectVerdict(skipping('--sequence', '10', '--kind', 'task'), 79, /work of a task/);
  });
});

test.each([
  [['--sequence', '10'], { sequence: 11 }, 0, /is waiting/],
  [['--sequence', '10'], {}, 79, /no deploy of its counter/],
  [[], { sequence: 11 }, 79, /no --sequence/],
])('a waiter with %j that is replaced by %j exits %d', async (options, newer, code, why) => {
  await claim();
  const run = skipping('--on-conflict', 'latest', ...options);
  await run.says(/in the queue/);
  await claim({ onConflict: 'latest', ...newer });
  await expectVerdict(run, code, why);
});
