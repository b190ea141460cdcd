import assert from 'node:assert/strict';
import type { LogEntry } from '../../src/guarantees/index.js';
import { CALLER_NAMES } from './callers.js';
import { Clients, type Workload } from './clients.js';
import { findOvertakenWaiter } from './lock-order.js';
import { LockProbes } from './lock-probes.js';
import { LASTING_LOCKS, Policies } from './policies.js';
import type { Random } from './random.js';
import type { Request, Transport } from './recorder.js';
import { sleep } from './world.js';

/** The same clients under random policies and locks, with an admin who changes those, and persons who approve. */
export class PolicyClients extends Clients {
  protected override readonly probe = { leaseSeconds: 5, override: 'a probe' };
  private readonly policies: Policies;
  private readonly probes: LockProbes;

  constructor(transport: Transport, random: Random, workload: Workload) {
    super(transport, random, workload, ['staging', 'production']);
    this.policies = new Policies(random, [...new Set(this.places.map(({ project }) => project))]);
    this.probes = new LockProbes((request) => this.persist(request), this.places);
  }

  /** Call it before `start`, and before any copy of the store is taken. */
  override async setUp() {
    const policies = [
      ...this.policies.lasting(),
      { name: this.policies.name(), ...this.policies.changing() },
    ];
    const answer = await this.persist({ route: 'applyPolicies', params: {}, body: { policies } });
    assert.equal(answer?.status, 200, `The first policies were not applied: ${answer?.body.detail}`);
  }

  /** Publishes once to each environment, and does nothing with the answers. */
  askEverywhere() {
    return Promise.all(
      this.places.map((params) => this.send({ route: 'publish', params, body: this.probe })),
    );
  }

  override async findStuck(withinMs: number) {
    // First, since a request that meets such a lock frees it.
    const leftBehind = await this.probes.findLeftBehind();
    const stuck = [...leftBehind, ...(await super.findStuck(withinMs))];
    if (stuck.length > 0) return stuck;
    return [...(await this.probes.findStarved()), ...(await this.probes.findLeftBehind())];
  }

  override faultsIn(log: readonly LogEntry[]) {
    return findOvertakenWaiter(log, Math.max(...this.workload.leaseSeconds));
  }

  /** The store may have lost the very policy that named another lock. */
  override workGiven(log: readonly LogEntry[]) {
    return super.workGiven(log).map((work) => {
      if (!this.losses.some(({ from, until }) => work.from <= until && from <= work.until)) return work;
      const lasting = Object.entries(work.locks ?? {}).filter(([name]) => LASTING_LOCKS.includes(name));
      return { ...work, locks: Object.fromEntries(lasting) };
    });
  }

  protected override routines() {
    return [...super.routines(), () => this.changePolicies(), () => this.review(), () => this.review()];
  }

  protected override vary(request: Request): Request {
    const { random } = this;
    const { route, params, body } = request;
    if (route === 'start') return { ...request, as: random.pick(['runner', 'runner', 'ci', 'bob']) };
    const as = body.override ? undefined : random.pick([undefined, 'ci', 'ci', ...CALLER_NAMES] as const);
    const metadata = random.sometimes(0.2, { image: random.pick(['a', 'b']) });
    if (route === 'rollback' || params.environment === 'staging')
      return { ...request, as, body: { ...body, metadata } };

    const staged = this.claims.findLast(
      ({ deployment }) => deployment.project === params.project && deployment.environment === 'staging',
    );
    const version = staged?.deployment.version ?? undefined;
    const promotion = { from: 'staging', kind: undefined, version: random.sometimes(0.3, version) };
    return {
      ...request,
      as,
      params: { ...params, environment: random.chance(0.03) && !body.override ? 'prod' : 'production' },
      body: { ...body, ...random.pick([promotion, { version, metadata }, { metadata }]) },
    };
  }

  private async changePolicies() {
    const { random, policies } = this;
    await sleep(random.between(0, random.pick([300, 5000])));
    const params = { name: policies.name() };
    const file = ['rules-0', 'rules-1'].map((name) => ({ name, ...policies.changing() }));
    await this.send(
      random.pick<Request>([
        { route: 'setPolicy', params, body: policies.changing() },
        { route: 'setPolicy', params, body: policies.changing() },
        { route: 'removePolicy', params },
        { route: 'applyPolicies', params: {}, body: { policies: file } },
      ]),
    );
  }

  /** Anyone tries: the requester, a token that is no person's, and a person who has approved already. */
  private async review() {
    const { random } = this;
    const awaiting = this.calls
      .slice(-40)
      .flatMap(({ reply }) =>
        reply?.body.deployment?.waitingFor === 'approval' ? reply.body.deployment : [],
      );
    if (awaiting.length === 0) return;
    const { project, id } = random.pick(awaiting);
    const route = random.chance(0.1) ? 'decline' : 'approve';
    await this.send({ route, params: { project, id }, body: {}, as: random.pick(CALLER_NAMES) });
  }
}
