import { execFile } from 'node:child_process';

/** In a process of its own, as it replaces the timers. */
function simulate(...args: string[]) {
  return new Promise<{ code: unknown; output: string }>((resolve) =>
    execFile(
      process.execPath,
      ['--import=tsx', 'test/simulation/main.ts', ...args],
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    ),
  );
}

const TIMEOUT_MS = 180_000;

test(
  'the guarantees hold, and a seed gives the same run whatever ran before it',
  async () => {
    const several = await simulate('--seed=1', '--commands=6000');
    expect(several).toEqual({ code: 0, output: expect.stringContaining('All guarantees held') });
    const [second] = /^Seed 2: .*digest.*$/m.exec(several.output)!;
    expect((await simulate('--seed=2', '--commands=1')).output).toContain(second);
  },
  TIMEOUT_MS,
);

test.each([
  ['revision-check', /^One holder: /m],
  ['token-check', /^Only the holder finishes: /m],
  ['head-check', /^True answers: /m],
  ['recovery-pause', /^Safe recovery: /m],
  // A claim against the rule, or an override that passes it unrecorded, whichever the seed meets first.
  ['policy-check', /^Policy holds: .* the rule "(deployers|approvals|after)"/m],
  ['lock-check', /^Policy holds: .* had the lock/m],
  ['lock-order', /^Starved: /m],
  ['all-locks-at-once', /^Deadlock: /m],
  ['lock-sweep', /^Left behind: /m],
])(
  'without the %s it fails, and names its seed',
  async (safeguard, guarantee) => {
    const seconds = safeguard === 'recovery-pause' ? 60 : 10;
    const { code, output } = await simulate('--seed=1', `--seconds=${seconds}`, `--without=${safeguard}`);
    expect(output).toMatch(guarantee);
    expect(output).toMatch(/--seed \d+/);
    expect(code).toBe(1);
  },
  TIMEOUT_MS,
);
