import { Shiplock as Client } from '../../src/client/index.js';
import type { ApplyPoliciesInput } from '../../src/contract/index.js';
import { newStorage, startShiplock } from '../contenders/shiplock.js';
import { race } from '../race.js';
import { printResults } from '../report.js';
import type { Stage } from '../stage.js';

const COUNT = 1000;

/** One covers all, 400 name a project that is deployed, and the rest have patterns of each shape for other places. */
function manyPolicies(): ApplyPoliciesInput['policies'] {
  const rules = { deployers: ['team:release', 'github:acme/*', 'admin'], holdOnFailure: true };
  const places = (index: number): object[] => [
    { project: `app-${index}`, environment: 'production' },
    { project: `app-${index}` },
    { project: `team-${index}/*`, environment: 'production' },
    { project: `*-service-${index}` },
    { environment: `region-${index}-*` },
  ];
  return Array.from({ length: COUNT }, (_, index) => ({
    name: `policy-${index}`,
    ...(index === 0
      ? { onlyEnvironments: ['production', 'staging', 'pr-*'] }
      : { ...places(index)[index % 5], ...rules }),
  }));
}

/** What policies cost a deploy. Each publish is checked against one or two of them, and records those. */
export async function policies(stage: Stage): Promise<void> {
  const [none, many] = ['No policies', `${COUNT} policies`];
  const plain = await startShiplock(stage, await newStorage(stage), none);
  const guarded = await startShiplock(stage, await newStorage(stage), many);
  await new Client({ url: guarded.url, token: guarded.token }).applyPolicies({ policies: manyPolicies() });
  const ratio = await race('Policies, on raw HTTP', [plain, guarded], ['cycles', 'alone']);
  printResults("The median of the rounds' ratios, with their range", [
    ...ratio('cycles', many, none, 0.9),
    ...ratio('alone', many, none, 0.9),
  ]);
}
