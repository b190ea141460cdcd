import { Database } from '../../src/database/database.js';
import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

const ON_EVENTSTOREDB = Boolean(process.env.SHIPLOCK_TEST_EVENTSTORE_URL);

describe('the data of audit items', () => {
  const server = useReplicas();
  const sql = (text: string, project: string) => server.replicas[0].app.get(Database).query(text, [project]);

  test("is the event's own, without its secrets, and is copied only from a log outside the database", async () => {
    const project = newProject();
    const claim = await server.api.claim(project, { metadata: { note: '"data":{ 🚢' } });
    bodyOf(await server.api.heartbeat(claim, 'half way'));
    const items = await server.api.audit(project, {
      type: 'PublishRequested,DeploymentClaimed,DeploymentHeartbeat',
    });

    const events = (await server.storeOf().read(`project-${project}`, 0, 10)).map(({ body }: any) => body);
    expect(items.map(({ data }) => data)).toEqual(JSON.parse(JSON.stringify(events.map(({ data }) => data))));
    expect(items[2].data).toMatchObject({ progress: 'half way' });
    const secrets = events.flatMap((event) => Object.values(event.secrets ?? {}));
    expect(secrets).not.toEqual([]);
    for (const secret of secrets) expect(JSON.stringify(items)).not.toContain(secret);
    const copies = await sql(
      'select from shiplock_views.audit where project = $1 and body is not null',
      project,
    );
    expect(copies).toHaveLength(ON_EVENTSTOREDB ? 3 : 0);
  });

  test('that has been damaged in the log fails no list', async () => {
    const project = newProject();
    await server.api.claim(project);
    const before = await server.api.audit(project);
    await sql(
      `update shiplock.events set body = '{}' where stream = 'project-' || $1 and revision = 0`,
      project,
    );
    const after = await server.api.audit(project);
    expect(after.map(({ type }) => type)).toEqual(['PublishRequested', 'DeploymentClaimed']);
    expect(after[1]).toEqual(before[1]);
  });
});
