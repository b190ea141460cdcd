import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Config } from '../../src/config/config.js';
import { newSessionToken } from '../../src/contract/session-token.js';
import { Database } from '../../src/database/database.js';
import { ProviderJwts } from '../../src/server/access/provider-jwts.js';
import { Sessions } from '../../src/server/sign-in/sessions.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { writeBackup } from '../../src/store/backup/write-backup.js';
import { type Api, bodyOf, newProject } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage } from '../support/database.js';
import { AUDIENCE, githubClaims, useProvider } from '../support/oidc-provider.js';
import { startReplica, useReplicas } from '../support/replica.js';

const { provider, variables } = useProvider(
  (issuer) => `
publicUrl: ${AUDIENCE}
identity:
  - { name: company, issuer: '${issuer}', clientId: shiplock, grants: [{ when: { groups: release }, role: deployer }] }
  - { name: github, issuer: '${issuer}', audience: '${AUDIENCE}', grants: [{ when: { repository_id: 1001 }, role: deployer }] }
`,
);
const cluster = useReplicas({ variables });
const cleanUp = useCleanUp();
const keyOf = async (api: Api) => bodyOf(await api.get('/v1/claim-key')).key;
const statusOf = async (api: Api) => (await api.get('/v1/whoami')).status;
let backup: string;
let before: Record<string, any>;

beforeAll(async () => {
  const { app } = cluster.replicas[0]!;
  const signIn = async () => {
    const token = newSessionToken();
    await app.get(Sessions).begin(app.get(Config).identity[0]!, { sub: 'ana', groups: 'release' }, { token });
    return cluster.api.as(token);
  };
  const expired = await signIn();
  bodyOf(await cluster.api.send('POST', '/v1/recovery', { reason: 'A copy was put back.' }));
  cluster.clock.advance(3600);
  provider.now = () => cluster.clock.now();
  const [person, job] = [await signIn(), cluster.api.as(await provider.jwt(githubClaims()))];
  const claims = [await person.claim(newProject()), await job.claim(newProject())];
  before = { expired, person, job, claims, keys: [await keyOf(person), await keyOf(job)] };

  // Only the old store still knows the key of the job's JWT.
  provider.rotateKey({ keepOld: false });
  await app.get(ProviderJwts).refreshKeys();
  const output = new PassThrough();
  const storage = { store: cluster.storeOf(), database: app.get(Database), description: 'the old store' };
  [backup] = await Promise.all([text(output), writeBackup(storage as any, output)]);
}, 60_000);

test.each([
  { move: true, session: 200 },
  { move: false, session: 401 },
])(
  'holders with a session or a JWT keep their claims and handles through a restore (move: $move)',
  async ({ move, session }) => {
    const { settings, drop } = await createTestStorage();
    cleanUp(drop);
    await restoreBackup(settings, Readable.from(backup), { move });
    const { api, stop } = await startReplica(settings, { clock: cluster.clock }, variables);
    cleanUp(stop);
    const [expired, person, job] = [before.expired, before.person, before.job].map(({ token }) =>
      api.as(token),
    );

    expect([await statusOf(person), await statusOf(expired)]).toEqual([session, 401]);
    expect([await keyOf(person), await keyOf(api.as(await provider.jwt(githubClaims())))]).toEqual(
      before.keys,
    );
    for (const [index, holder] of [person, job].entries())
      expect(bodyOf(await holder.complete(before.claims[index])).deployment.status).toBe('succeeded');
  },
  60_000,
);

test('a backup holds no token of a session, and a changed session fails its checksum', async () => {
  expect(backup).not.toContain(before.person.token);
  const changed = backup.replace(/("table":"sessions".*)release/, '$1platform');
  expect(changed).toContain('platform');
  await expect(restoreBackup(cluster.storage, Readable.from(changed))).rejects.toThrow('checksum');
});
