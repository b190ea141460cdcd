import { jest } from '@jest/globals';
import { newProject } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { useSmallLimits } from './small-limits.js';

const server = useReplicas({ variables: { SHIPLOCK_PUBLISH_RATE: '1' } });
const cleanUp = useCleanUp();
const setLimit = useSmallLimits();

test("a preview token's burst does not use up production's rate in the same project", async () => {
  const project = newProject();
  const previews = await server.api.withToken('deployer', { projects: [project], environments: ['pr-*'] });
  const burst = await Promise.all(
    Array.from({ length: 30 }, (_, n) => previews.publish(project, { environment: `pr-${n}` })),
  );
  expect(burst.map(({ body }) => body.code)).toContain('rate_limited');
  expect((await server.api.publish(project)).status).toBe(201);
});

test("a token's publishes are stored a few bytes at a time and refused past its share, while others go on", async () => {
  setLimit('decidingPublishBytes', 30_000, 60_000);
  setLimit('undecidedPublishBytes', 60_000, 120_000);
  const noisy = await server.api.withToken('deployer');
  const holder = await noisy.claim(newProject());

  const store = server.storeOf();
  const append = store.append.bind(store);
  const held: (() => void)[] = [];
  const spy = jest.spyOn(store, 'append').mockImplementation(async (request) => {
    if (request.stream.startsWith('project-noisy')) await new Promise<void>((go) => held.push(go));
    return append(request);
  });
  cleanUp(() => spy.mockRestore());
  const statuses: number[] = [];
  const metadata = { log: 'x'.repeat(16_000) };
  const burst = Array.from({ length: 7 }, async (_, n) =>
    statuses.push((await noisy.publish(`noisy-${n}`, { metadata })).status),
  );
  await until(() => statuses.length === 3 && held.length > 1);

  expect((await noisy.heartbeat(holder)).status).toBe(200);
  expect((await server.api.publish(newProject())).status).toBe(201);
  expect(held).toHaveLength(2);
  spy.mockRestore();
  for (const go of held) go();
  await Promise.all(burst);
  expect(statuses).toEqual([429, 429, 429, 201, 201, 201, 201]);
});
