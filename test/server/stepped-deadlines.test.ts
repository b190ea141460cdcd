import { bodyOf, newProject } from '../support/api.js';
import { violationsIn } from '../support/log.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';

const DAY = 86_400;
const cluster = useReplicas();

describe.each([[[600]], [[2 * DAY]], [[-DAY]], [[DAY, -DAY]], [[-DAY, DAY]], [[40, 40]]])(
  'steps of %j seconds',
  (steps) => {
    const { clock } = cluster;
    const step = () => steps.forEach((seconds) => clock.step(seconds));

    /** It still has not happened a second early, though a request prompts it, and happens unprompted on time. */
    async function expectAfter(seconds: number, claim: any, hasHappened: (deployment: any) => boolean) {
      const { api } = cluster;
      step();
      clock.advance(seconds - 1);
      await api.publish(claim.deployment.project);
      expect(hasHappened(await api.deployment(claim))).toBe(false);
      clock.advance(1);
      await until(async () => hasHappened(await api.deployment(claim)));
    }

    test('change no lease, whether it was renewed before or between them', async () => {
      const claim = await cluster.api.claim(newProject(), { leaseSeconds: 100 });
      step();
      clock.advance(50);
      bodyOf(await cluster.api.heartbeat(claim));
      await expectAfter(100, claim, ({ status }) => status === 'abandoned');
    });

    test('change no start timeout', async () => {
      const claim = await cluster.api.claim(newProject(), { runBy: 'orchestrator', startTimeoutSeconds: 70 });
      await expectAfter(70, claim, ({ reason }) => reason === 'never_started');
    });

    test('change no run limit', async () => {
      const claim = await cluster.api.claim(newProject(), { maxRunSeconds: 90 });
      step();
      bodyOf(await cluster.api.heartbeat(claim));
      await expectAfter(90, claim, ({ cancelRequested }) => cancelRequested);
    });

    test('change no debounce, which goes on from the waiter that was replaced', async () => {
      const [project, body] = [newProject(), { onConflict: 'latest', debounceSeconds: 30 }];
      await cluster.api.claim(project, body);
      clock.advance(10);
      step();
      await expectAfter(20, await cluster.api.claim(project, body), ({ status }) => status === 'running');
    });

    test('do not make a repeat a new request', async () => {
      const project = newProject();
      const first = await cluster.api.deploy(project, { key: 'once' });
      step();
      await cluster.api.deploy(project, { key: 'another' });
      const { body } = await cluster.api.publish(project, { key: 'once' });
      expect(body.deployment.id).toBe(first.deployment.id);
    });
  },
);

test('the guarantees hold in that log', async () => {
  expect(await violationsIn(cluster.storeOf())).toEqual([]);
});
