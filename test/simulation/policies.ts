import type { LockSet, PolicyInput } from '../../src/contract/index.js';
import type { Random } from './random.js';

/** The policies that name these never change, so no loss of history can take them away. */
export const LASTING_LOCKS = ['database', 'cache'];
const CHANGING_LOCKS = ['dns', 'search'];

/** Makes up policies, with every field that they can have. */
export class Policies {
  constructor(
    private readonly random: Random,
    private readonly projects: readonly string[],
  ) {}

  /** The first project migrates the database that the others use. They name their locks in any order. */
  lasting() {
    const { random } = this;
    return this.projects.map((project, index) => ({
      name: `locks-${project}`,
      project,
      environment: random.pick(['production', 'production', '*']),
      locks: { ...this.locks(LASTING_LOCKS), database: index === 0 ? 'exclusive' : 'shared' },
      holdOnFailure: random.sometimes(0.15, true),
      holdOnAbandon: random.sometimes(0.3, true),
    }));
  }

  name() {
    return `rules-${this.random.whole(0, 3)}`;
  }

  changing(): PolicyInput {
    const { random } = this;
    const approvers = random.pick([undefined, ['team:release'], ['carol@*', 'bob@example.com']]);
    const policy: PolicyInput = {
      project: random.pick(['*', 'app-*', random.pick(this.projects)]),
      environment: random.pick(['production', 'production', 'pro*', 'staging', '*']),
      kinds: random.sometimes(0.2, random.pick([['deploy'], ['task', 'destroy']])),
      deployers: random.sometimes(
        0.15,
        random.pick([
          ['ci*', 'admin'],
          ['team:pipelines', 'team:rel*'],
        ]),
      ),
      workers: random.sometimes(0.15, random.pick([['team:runners', 'ci'], ['*i*']])),
      approvals: random.sometimes(0.35, { count: random.pick([1, 1, 2]), from: approvers }),
      after: random.sometimes(0.3, { environment: 'staging', soakSeconds: random.sometimes(0.4, 2) }),
      onlyEnvironments: random.sometimes(0.3, ['production', 'stag*']),
      requireSequence: random.sometimes(0.07, true),
      holdOnAbandon: random.sometimes(0.15, true),
      holdOnFailure: random.sometimes(0.1, true),
      locks: random.sometimes(0.3, this.locks(CHANGING_LOCKS)),
    };
    // The server refuses a rule that can never apply.
    if (policy.kinds?.includes('task')) return { ...policy, after: undefined, requireSequence: undefined };
    return policy.environment === 'staging' ? { ...policy, after: undefined } : policy;
  }

  private locks(names: readonly string[]): LockSet {
    const { random } = this;
    const chosen = (random.chance(0.5) ? names : names.toReversed()).filter(() => random.chance(0.6));
    return Object.fromEntries(chosen.map((name) => [name, random.chance(0.3) ? 'exclusive' : 'shared']));
  }
}
