import { newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { violationsIn } from '../support/log.js';
import { useReplicas } from '../support/replica.js';
import { codesOf } from './holding.js';

function racesThrough(count: number) {
  const cluster = useReplicas({ count, variables: { SHIPLOCK_PUBLISH_RATE: '0' } });

  async function expectOneWinner(project, requests, body) {
    const answers = await Promise.all(
      Array.from({ length: requests }, (_, n) => cluster.via(n).publish(project, body)),
    );
    const [winner, ...others] = answers.filter(({ status }) => status === 201);
    expect(others).toEqual([]);
    for (const loser of answers.filter((answer) => answer !== winner)) {
      expect(loser.status).toBe(409);
      expect(loser.body).toMatchObject({
        code: 'publish_in_progress',
        nextAction: 'wait',
        deploymentId: winner.body.deployment.id,
        sameVersion: true,
      });
      expect(loser.body.detail).not.toMatch(/fail|rename/i);
      expect(loser.headers.get('retry-after')).toBe('30');
    }
    const requested = await cluster.via(1).audit(project, { type: 'PublishRequested' });
    expect(requested.map((item) => item.requestId)).toEqual(
      expect.arrayContaining(answers.map(({ headers }) => headers.get('x-request-id'))),
    );
    const rejected = await cluster.api.audit(project, { type: 'PublishRejected' });
    expect(rejected.map((item) => item.data.blockedBy.deploymentId)).toEqual(
      Array(requests - 1).fill(winner.body.deployment.id),
    );
    expect((await cluster.api.heartbeat(winner.body)).body.granted).toBe(true);
  }

  test.each([3, 200])(
    '%i first publishes with a slug give one claim, and the losers are told to wait',
    async (requests) => {
      const project = newProject();
      await expectOneWinner(project, requests, { version: 'v1', slug: project });
    },
  );

  test.each([3, 200])('%i republishes of a live app give one claim', async (requests) => {
    const project = newProject();
    await cluster.via(1).deploy(project, { version: 'v1', slug: project });
    await expectOneWinner(project, requests, { version: 'v2', slug: project });
    expect((await cluster.api.environment(project)).live.version).toBe('v1');
  });

  test('two projects racing for a slug give one owner, and the loser is not told who', async () => {
    const [slug, ...projects] = [newProject('slug'), newProject(), newProject()];
    const answers = await Promise.all(
      projects.map((project, n) => cluster.via(n).publish(project, { slug })),
    );
    expect(codesOf(answers)).toEqual([201, 'slug_taken']);
    const loser = answers.findIndex(({ status }) => status === 409);
    expect(answers[loser].body.nextAction).toBe('rename');
    const audit = await cluster.api.audit(projects[loser]);
    expect(audit.at(-1).data.code).toBe('slug_taken');
    expect(JSON.stringify([answers[loser].body, audit])).not.toContain(projects[1 - loser]);
  });

  test('the log keeps every guarantee', async () => {
    expect(await violationsIn(cluster.storeOf())).toEqual([]);
  });
}

describe('races through one replica', () => racesThrough(1));
describeWithPostgres('races through two replicas', () => racesThrough(2));
