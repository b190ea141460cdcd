import { simulate, TIMEOUT_MS } from './child-process.js';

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
