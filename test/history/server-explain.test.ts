import { bodyOf, newProject } from '../support/api.js';
import { useHistoryServer } from './history-server.js';

const { server, clock, shiplock, explained, freeze, lift } = useHistoryServer();

test('explain says what was in the way, whether it was heartbeating, and how the block ended', async () => {
  const { api } = server;
  const project = newProject();
  const holder = await api.claim(project, { version: 'v1', actor: 'ci' });
  clock.advance(10);
  const alive = (await api.publish(project)).body.requestId;
  const waiter = await api.claim(project, { onConflict: 'queue' });
  clock.advance(110);
  const at = clock.iso();
  const { requestId } = (await api.publish(project, { version: 'v2' })).body;
  expect(bodyOf(await explained({ requestId: alive })).items).toMatchObject([
    { status: 409, blockedBy: { heartbeating: true, endedAt: null } },
  ]);
  clock.advance(30);
  const release = await api.forceRelease(holder);

  expect((await shiplock('explain', requestId)).stdout.trimEnd().split('\n')).toEqual([
    `Request:      ${requestId} (version v2, token admin)`,
    `Where:        project ${project}, environment production`,
    `When:         ${at}`,
    expect.stringContaining('Answer:       409 publish_in_progress.'),
    `In the way:   deployment ${holder.deployment.id} (version v1, by ci via token admin), running for 2 min`,
    expect.stringContaining('Heartbeating: no, it had missed heartbeats: last heard from 2 min earlier'),
    `Block ended:  ${clock.iso()}, 30 s after the request: it was force-released`,
  ]);
  expect(bodyOf(await explained({ project, at: clock.iso(-20), limit: '1' }))).toMatchObject({
    items: [{ requestId }],
    more: true,
  });
  expect(bodyOf(await explained({ requestId: waiter.deployment.requestId })).items).toMatchObject([
    {
      status: 202,
      blockedBy: { deploymentId: holder.deployment.id },
      deployment: { startedAt: clock.iso() },
    },
  ]);
  expect(bodyOf(await explained({ requestId: release.headers.get('x-request-id')! })).items).toMatchObject([
    { status: 201, deployment: { reason: 'forced' } },
  ]);
});

test('explain follows a freeze that is extended and then lifted', async () => {
  const project = newProject();
  await freeze(project, { project, until: clock.iso(10) });
  const { requestId } = (await server.api.publish(project)).body;
  await freeze(project, { project, until: clock.iso(100) });
  clock.advance(50);
  expect(bodyOf(await explained({ requestId })).items[0].freeze).toMatchObject({
    until: clock.iso(50),
    endedAt: null,
  });
  await lift(project);
  expect(bodyOf(await explained({ requestId })).items[0].freeze).toMatchObject({
    endedAt: clock.iso(),
    liftedBy: 'admin',
  });
});
