import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newStorage, type Shiplock, startShiplock } from '../contenders/shiplock.js';
import { repeat } from '../load.js';
import { cycles, race } from '../race.js';
import { median, printResults } from '../report.js';
import type { Stage } from '../stage.js';

/** GitHub's JWTs have more claims than Shiplock reads. This brings one to their length of about 1,700 characters. */
const OTHER_CLAIMS = 'x'.repeat(300);
const CPU_ROUNDS = 7;
const CPU_CYCLES = 1500;

/** One server, called with an API token and with a job's JWT. Every request is sent alone, so each carries the JWT. A tenth more cost is a rate of 0.91. */
export async function jwt(stage: Stage): Promise<void> {
  // On Node 20 the provider prints a warning as it loads, which the other scenarios should not show.
  const { AUDIENCE, githubClaims, TestProvider } = await import('../../test/support/oidc-provider.js');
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
  const cpuRatios: number[] = [];
  for (let round = 0; round < CPU_ROUNDS; round++)
    cpuRatios.push((await cpuSecondsOf(withJwt)) / (await cpuSecondsOf(withToken)));
  printResults('JWT against API token', [
    ...ratio('cycles', 'JWT', 'Token', 0.91),
    ["The server's CPU time for a cycle", median(cpuRatios), '×', { under: 1.1 }],
  ]);
}

/** Other programs on the machine disturb this less than they disturb a rate. */
async function cpuSecondsOf(server: Shiplock): Promise<number> {
  const before = server.program.cpuSeconds();
  await repeat(server, CPU_CYCLES, cycles(server, 64));
  await server.settle();
  return server.program.cpuSeconds() - before;
}
