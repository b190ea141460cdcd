import { environmentKey } from '../../src/collections/environment-key.js';
import { surviving } from '../../src/guarantees/client-history.js';
import type { LogEntry, Work } from '../../src/guarantees/index.js';
import { Meddler } from './meddler.js';
import type { Random } from './random.js';
import type { Answer, Place, Request, Transport } from './recorder.js';
import { Requests } from './requests.js';
import { sleep } from './world.js';

export interface Workload {
  readonly projects: number;
  readonly deployers: number;
  readonly leaseSeconds: readonly number[];
  /** The longest that a deploy takes. */
  readonly workMs: number;
}

const ENVIRONMENTS = ['production', 'fix/#42-größe'];
/** A holder stops this long before its lease is over. */
const MARGIN_MS = 100;

/** Deployers, orchestrators and a meddler, which keep a history of all they see. The chaos run uses them too. */
export class Clients extends Meddler {
  private readonly work: Work[] = [];
  protected readonly places: Place[];
  private readonly requests: Requests;
  /** A publish that every environment must accept in the end. */
  protected readonly probe: object = { leaseSeconds: 5 };
  private running: Promise<unknown> | undefined;
  private isStopping = false;

  constructor(
    transport: Transport,
    random: Random,
    protected readonly workload: Workload,
    environments = ENVIRONMENTS,
  ) {
    super(transport, random);
    this.requests = new Requests(random, workload.leaseSeconds);
    this.places = Array.from({ length: workload.projects }, (_, n) =>
      environments.map((environment) => ({ project: `app-${n}`, environment })),
    ).flat();
  }

  async setUp() {}

  start() {
    this.isStopping = false;
    const repeat = async (act: () => Promise<unknown>) => {
      while (!this.isStopping) await act().then(() => sleep(this.random.between(0, 200)));
    };
    const deployers = Array.from({ length: this.workload.deployers }, () => repeat(() => this.deploy()));
    this.running = Promise.all([...deployers, ...this.routines().map(repeat)]);
  }

  async stop() {
    this.isStopping = true;
    await this.running;
  }

  /** Waits for every environment to empty by itself, and deploys to it. Says where that failed. */
  async findStuck(withinMs: number): Promise<string[]> {
    const giveUpAt = performance.now() + withinMs;
    await this.send({ route: 'liftFreeze', params: { name: 'release' } });
    const isStuck = async (params: Place) => {
      for (; performance.now() < giveUpAt; await sleep(500)) {
        const {
          current,
          queue,
          freezes = [],
        } = (await this.send({ route: 'getEnvironment', params }))?.body ?? {};
        // A hold is meant to last until someone releases it, and a lost answer may have left the freeze.
        for (const { name, deploymentId: id, recovery } of freezes) {
          if (recovery) continue;
          await (id
            ? this.intervene('forceRelease', { ...params, id })
            : this.send({ route: 'liftFreeze', params: { name } }));
        }
        for (const { id, waitingFor } of queue ?? [])
          if (waitingFor === 'approval') await this.intervene('cancel', { ...params, id });
        if (current !== null || queue.length > 0) continue;
        const claim = await this.send({ route: 'publish', params, body: this.probe });
        if (claim?.status === 201 && (await this.complete(claim.body, 'succeeded'))?.status === 200)
          return [];
      }
      return [`${params.project} ${params.environment} is stuck.`];
    };
    // A hold in an environment that a slip of the name created can keep a lock too.
    const asked = this.calls.flatMap(({ project, environment }) =>
      environment ? { project, environment } : [],
    );
    const places = new Map([...this.places, ...asked].map((place) => [environmentKey(place), place]));
    return (await Promise.all([...places.values()].map(isStuck))).flat();
  }

  /** The times in which holders acted on their targets, but for those that were force-released. */
  workGiven(log: readonly LogEntry[]) {
    const forced = new Set(
      log.flatMap(({ event }) =>
        event.type === 'DeploymentAbandoned' && event.data.reason === 'forced' ? event.data.deploymentId : [],
      ),
    );
    // The log cannot show a force-release that it has forgotten.
    const remembered = new Set(surviving(this).calls);
    for (const call of this.calls)
      if (call.route === 'forceRelease' && !remembered.has(call)) forced.add(call.deploymentId!);
    return this.work.filter(({ deploymentId }) => !forced.has(deploymentId));
  }

  /** What is wrong with the log, besides what the guarantees speak of. */
  faultsIn(_log: readonly LogEntry[]): string[] {
    return [];
  }

  /** What goes on beside the deploys. */
  protected routines(): (() => Promise<unknown>)[] {
    return [() => this.meddle(), () => this.read(), () => this.announceBusyWorker()];
  }

  /** Gives a publish, a rollback or a start as it is to be sent. */
  protected vary(request: Request) {
    return request;
  }

  private async deploy() {
    const { random } = this;
    const params = random.pick(this.places);
    const key = random.chance(0.8) ? random.uuid() : undefined;
    const earlier = this.claims.find(
      ({ deployment }) => environmentKey(deployment) === environmentKey(params),
    );
    const request = this.vary(
      random.chance(0.08)
        ? ({ route: 'rollback', params, key, body: this.requests.rollback(earlier?.deployment) } as const)
        : ({ route: 'publish', params, key, body: this.requests.publish() } as const),
    );
    const answer = await (request.key ? this.persist(request) : this.send(request));
    if (!answer) return;
    const hold = answer.body.freeze?.deploymentId;
    if (hold) await this.intervene('forceRelease', { project: params.project, id: hold });
    if (answer.status >= 300) return;
    if (answer.body.claimToken) await this.hold(answer);
    else await Promise.all(['worker-a', 'worker-b'].map((holder) => this.orchestrate(answer.body, holder)));
  }

  private async orchestrate({ deployment: { project, id } }: any, holder: string) {
    const request = this.vary({
      route: 'start',
      params: { project, id },
      body: { holder },
      key: this.random.uuid(),
    });
    while (!this.isStopping && !this.random.chance(0.1)) {
      const answer = await this.persist(request);
      if (answer?.status === 200) return this.hold(answer);
      if (answer?.body.code !== 'not_claimed') return;
      await sleep(this.random.between(100, 600));
    }
  }

  /** The holder's duty: work only once granted, and stop within a lease of sending the last acknowledged heartbeat. */
  private async hold({ body: claim, sentAt }: Answer & { sentAt: number }) {
    const { random } = this;
    const { project, environment, id } = claim.deployment;
    const leaseMs = claim.leaseSeconds * 1000;
    if (this.claims.push(claim) > 40) this.claims.shift();
    const workMs = random.between(0, this.workload.workMs);
    // One that is cut off from the server works on for as long as it may.
    const cutOffAt = random.chance(0.08) ? performance.now() + random.between(0, workMs) : Infinity;
    let [safeUntil, from, outcome] = [
      sentAt + leaseMs - MARGIN_MS,
      Infinity,
      random.pick(['succeeded', 'succeeded', 'failed']),
    ];

    let locks;

    for (let heard = claim; performance.now() < safeUntil;) {
      if (heard?.granted && from === Infinity) [from, locks] = [performance.now(), heard.deployment.locks];
      if (heard?.code === 'claim_lost') break;
      // After lost history, the log can know a holder only as the waiter that it was.
      const isWaitingAgain = heard?.granted === false && from < Infinity;
      if (heard?.deployment?.cancelRequested || isWaitingAgain || (this.isStopping && from === Infinity)) {
        outcome = 'cancelled';
        break;
      }
      await sleep(
        Math.min(heard ? random.between(0.1, 0.3) * leaseMs : 150, from + workMs - performance.now()),
      );
      if (performance.now() >= cutOffAt) await sleep(safeUntil + 1 - performance.now());
      if (performance.now() >= Math.min(from + workMs, safeUntil)) break;
      const answer = await this.heartbeat(claim);
      if (answer?.status === 200 && performance.now() < safeUntil)
        safeUntil = answer.sentAt + leaseMs - MARGIN_MS;
      heard = answer?.body;
    }
    const until = Math.min(performance.now(), safeUntil);
    if (from < until) this.work.push({ project, environment, deploymentId: id, from, until, locks });
    if (until < safeUntil) await this.complete(claim, outcome);
  }

  /** One project's worker has a backlog, so its claims outlast their start timeouts. */
  private async announceBusyWorker() {
    const body = { holder: 'worker-a', project: this.places[0]!.project, busy: this.random.chance(0.8) };
    await this.send({ route: 'announceWorker', params: {}, body });
    await sleep(1000);
  }

  private read() {
    const { project, id } = this.calls.at(-1)?.reply?.body.deployment ?? {};
    return project && id && this.random.chance(0.5)
      ? this.send({ route: 'getDeployment', params: { project, id } })
      : this.send({ route: 'getEnvironment', params: this.random.pick(this.places) });
  }
}
