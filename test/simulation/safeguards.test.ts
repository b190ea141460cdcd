import { simulate, TIMEOUT_MS } from './child-process.js';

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
