import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AUDIENCE, githubClaims, TestProvider } from '../../test/support/oidc-provider.js';
import { newStorage, startShiplock } from '../contenders/shiplock.js';
import { race } from '../race.js';
import { printResults } from '../report.js';
import type { Stage } from '../stage.js';

/** GitHub's JWTs have more claims than Shiplock reads. This brings one to their length of about 1,700 characters. */
const OTHER_CLAIMS = 'x'.repeat(300);

/** One server, called with an API token and with a job's JWT. Every request is sent alone, so each carries the JWT. A tenth more cost is a rate of 0.91. */
export async function jwt(stage: Stage): Promise<void> {
  const provider = await new TestProvider().start();
  stage.onClear(() => provider.stop());
  const grants = [{ when: { repository_owner_id: '4242' }, role: 'deployer' }];
  const github = { name: 'github', issuer: provider.issuer, audience: AUDIENCE, grants };
  const file = join(stage.newFolder(), 'shiplock.yml');
  writeFileSync(
    file,
    JSON.stringify({ identity: [{ ...github, subjectClaim: 'repository', actorClaim: 'actor' }] }),
  );

  const withToken = await startShiplock(
    stage,
    { ...(await newStorage(stage)), SHIPLOCK_CONFIG: file },
    'Token',
  );
  const token = await provider.jwt(githubClaims({ exp: Date.now() / 1000 + 3600, other: OTHER_CLAIMS }));
  const withJwt = { ...withToken, name: 'JWT', token };
  const contenders = [withToken, withJwt];
  const ratio = await race(`A JWT of ${token.length} characters`, contenders, ['cycles']);
  printResults('JWT against API token', ratio('cycles', 'JWT', 'Token', 0.91));
}
