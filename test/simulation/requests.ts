import type { Random } from './random.js';

const COUNTERS = [undefined, 'deploy.yml', 'hotfix.yml'];

/** Makes up the bodies of publishes and rollbacks, with every choice that a caller has. */
export class Requests {
  private count = 0;
  /** Each counter's newest pipeline. The numbers of different counters overlap. */
  private readonly pipelines = new Map<string | undefined, number>();

  constructor(
    private readonly random: Random,
    private readonly leaseSeconds: readonly number[],
  ) {}

  publish() {
    const { random } = this;
    const choices = this.choices();
    // Several pipelines deploy the same version, as a button and an agent do.
    const version = `v${Math.floor(++this.count / 8)}`;
    return {
      ...choices,
      ...random.sometimes(0.45, this.pipeline()),
      version: random.sometimes(0.95, version),
      kind: random.sometimes(0.15, random.pick(['task', 'task', 'destroy'])),
      debounceSeconds: choices.onConflict === 'latest' ? random.sometimes(0.2, 1) : undefined,
    };
  }

  /** `earlier` is a recent deployment of the environment, which may not have succeeded. */
  rollback(earlier?: { id: string; version: string | null }) {
    const { random } = this;
    const targets = [{}, {}, { to: earlier?.id }, { toVersion: earlier?.version ?? undefined }];
    return { ...this.choices(), ...random.pick(targets), reason: random.sometimes(0.5, 'it is broken') };
  }

  /** Mostly the next one, but also a re-run or one that is late. */
  private pipeline() {
    const counter = this.random.pick(COUNTERS);
    const newest = (this.pipelines.get(counter) ?? 0) + (this.random.chance(0.15) ? 1 : 0);
    this.pipelines.set(counter, newest);
    return { counter, sequence: Math.max(0, newest - this.random.pick([0, 0, 0, 1, 5])) };
  }

  private choices() {
    const { random } = this;
    const runBy = random.sometimes(0.25, 'orchestrator');
    return {
      onConflict: random.pick(['reject', 'reject', 'reject', 'queue', 'latest', 'cancel']),
      leaseSeconds: random.pick(this.leaseSeconds),
      runBy,
      startTimeoutSeconds: runBy && random.sometimes(0.2, 2),
      slug: random.sometimes(0.1, `link-${random.whole(0, 3)}`),
      holdOnAbandon: random.sometimes(0.03, true),
      maxRunSeconds: random.sometimes(0.05, 1),
      override: random.sometimes(0.03, 'urgent'),
    };
  }
}
