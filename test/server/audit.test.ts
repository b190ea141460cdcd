import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

describe('who the audit log says has acted', () => {
  const server = useReplicas();
  const project = newProject();
  const signatures = async (filters: Record<string, string>) =>
    (await server.api.audit(project, filters)).map(({ type, actor }) => `${type} ${actor}`);

  beforeAll(async () => {
    const { token } = bodyOf(await server.api.send('POST', '/v1/tokens', { name: 'ci', role: 'deployer' }));
    const ci = server.api.as(token);
    const running = await ci.claim(project, { actor: 'alice' });
    await ci.claim(project, { actor: 'bob', onConflict: 'latest' });
    await server.api.cancel(await ci.claim(project, { actor: 'admin', onConflict: 'cancel' }));
    await server.api.forceRelease(running);
  });

  it('never names the owner of a deployment that someone else has stopped or replaced', async () => {
    expect(
      await signatures({
        type: 'DeploymentSuperseded,CancellationRequested,DeploymentCancelled,DeploymentAbandoned',
      }),
    ).toEqual([
      'DeploymentSuperseded admin',
      'CancellationRequested admin',
      'DeploymentCancelled null',
      'DeploymentAbandoned null',
    ]);
  });

  it('filters by principal, or by either name', async () => {
    expect(await signatures({ principal: 'Admin' })).toEqual([
      'DeploymentCancelled null',
      'DeploymentAbandoned null',
    ]);
    expect(await signatures({ by: 'alice' })).toEqual(['PublishRequested alice', 'DeploymentClaimed alice']);
    expect(await signatures({ by: 'admin' })).toHaveLength(4 + 2);
  });
});

describe("a project's audit log", () => {
  const server = useReplicas();
  const words = (items: any[]) => items.map(({ type, data }) => `${type} ${data.name ?? ''}`.trim());
  const freeze = (name: string, body: object) =>
    server.api.send('PUT', `/v1/freezes/${name}`, { reason: 'x', ...body });
  const EXPECTED = [
    'PublishRequested',
    'DeploymentClaimed',
    'FreezeSet all',
    'FreezeSet moved',
    'FreezeSet moved',
    'FreezeSet staging',
    'FreezeLifted all',
    'DeploymentSucceeded',
  ];

  beforeAll(async () => {
    const claim = await server.api.claim('shop');
    await freeze('all', {});
    await freeze('other', { project: 'blog' });
    await freeze('moved', { project: 'sh*' });
    await freeze('moved', { project: 'blog' });
    await freeze('staging', { project: 'shop', environment: 'staging' });
    for (const name of ['all', 'other', 'moved']) await server.api.send('DELETE', `/v1/freezes/${name}`);
    await server.api.complete(claim);
  });

  it('holds the setting and ending of each freeze that covered it', async () => {
    expect(words(await server.api.audit('shop'))).toEqual(EXPECTED);
    expect(words(await server.api.audit('shop', { environment: 'production' }))).not.toContain(
      'FreezeSet staging',
    );
    expect(words(await server.api.audit('shop', { type: 'FreezeLifted' }))).toEqual(['FreezeLifted all']);
  });

  it('holds no freeze that was over before the project was first used', async () => {
    await freeze('timed', { project: 'new*', until: server.clock.iso(60) });
    await freeze('standing', { project: 'new*' });
    server.clock.advance(60);
    await server.api.claim('newcomer', { override: 'Urgent' });
    expect(words(await server.api.audit('newcomer'))).toEqual([
      'FreezeSet standing',
      'PublishRequested',
      'DeploymentClaimed',
    ]);
  });

  it.each(['asc', 'desc'])('loses and repeats nothing from page to page, %s', async (order) => {
    const items = [];
    for (let cursor = ''; cursor !== null;) {
      const page = bodyOf(
        await server.api.get(`/v1/audit?project=shop&limit=3&order=${order}${cursor && `&cursor=${cursor}`}`),
      );
      items.push(...page.items);
      cursor = page.next;
    }
    expect(words(order === 'asc' ? items : items.reverse())).toEqual(EXPECTED);
  });

  it('shows a scoped token no freeze outside its scope', async () => {
    const scoped = await server.api.withToken('viewer', { projects: ['shop'] });
    expect(words(await scoped.audit('*'))).toEqual(EXPECTED);
    expect(await scoped.audit('blog*', { type: 'FreezeSet' })).not.toContainEqual(
      expect.objectContaining({ data: expect.objectContaining({ name: 'other' }) }),
    );
  });
});
