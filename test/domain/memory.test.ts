import { decide, emptyProject, fromSnapshot, projectBytes, toSnapshot } from '../../src/domain/index.js';

const LIMIT = 300_000;

function project() {
  let state = emptyProject('shop');
  let requests = 0;
  const send = (principal, command) => {
    const context = {
      now: 0,
      resumedAt: 0,
      freezes: [],
      requestId: 'req',
      principal,
      memoryPerPrincipal: LIMIT,
    };
    const decision = decide(state, command, context);
    state = decision.state;
    return decision.answer as any;
  };
  const publish = (principal, environment, more = {}) => {
    const request = { runBy: 'caller', kind: 'deploy', onConflict: 'queue', leaseSeconds: 300, ...more };
    const deploymentId = `dep-${requests++}`;
    return send(principal, { type: 'publish', environment, deploymentId, tokenHash: 't', request });
  };
  const succeed = ({ deployment }) =>
    send('ci', {
      type: 'complete',
      deploymentId: deployment.id,
      tokenHash: 't',
      outcome: 'succeeded',
      error: 'long',
    });
  return { publish, succeed, state: () => state };
}

test("a project's state keeps no metadata, and little of what is live", () => {
  const { publish, succeed, state } = project();
  const metadata = { note: 'bulky' };
  succeed(publish('ci', 'production', { metadata, runUrl: 'https://ci.example.com/1' }));
  publish('ci', 'staging', { metadata });
  publish('ci', 'staging', { metadata });
  expect(JSON.stringify(toSnapshot(state()))).not.toContain('bulky');
  expect(JSON.stringify(toSnapshot(state()).environments[0])).not.toContain('ci.example.com');
});

test('a principal that has filled its share is refused new environments first, and no other principal is', () => {
  const { publish, state } = project();
  let accepted = 0;
  while (publish('previews', `pr-${accepted}`).kind === 'accepted') accepted++;
  expect(publish('previews', 'pr-new')).toMatchObject({ code: 'memory_limit' });
  expect(state().environments.size).toBe(accepted);
  expect(publish('previews', 'pr-0').kind).toBe('accepted');

  for (let more = 0; more < 1000; more++) publish('previews', `pr-${more % accepted}`);
  expect(publish('previews', 'pr-0')).toMatchObject({ code: 'memory_limit' });
  expect(projectBytes(state())).toBeLessThan(1.05 * LIMIT);
  expect(publish('ci', 'production').kind).toBe('accepted');
  expect(fromSnapshot(toSnapshot(state())).bytesByPrincipal.toObject()).toEqual(
    state().bytesByPrincipal.toObject(),
  );
});

test('deployments that end give their memory back', () => {
  const { publish, succeed, state } = project();
  for (let n = 0; n < 2000; n++) succeed(publish('ci', 'production', { version: `v${n}`, sequence: n }));
  expect(projectBytes(state())).toBeLessThan(20_000);
});
