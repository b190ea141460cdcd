import type { Lock } from '../../src/contract/index.js';
import type { Answer, Place, Request } from './recorder.js';
import { sleep } from './world.js';

/** A request that dies half-way may keep a lock for 5 s. */
const FREED_WITHIN_MS = 10_000;
const SERVED_WITHIN_MS = 60_000;
const WORK_MS = 300;

/** What must be true of locks once the faults are over. */
export class LockProbes {
  private requests = 0;

  constructor(
    private readonly send: (request: Request) => Promise<Answer | undefined>,
    private readonly places: readonly Place[],
  ) {}

  /** It only reads, so Shiplock has to free the locks by itself. */
  async findLeftBehind() {
    let suspects = await this.needlessEntries();
    for (let waitedMs = 0; suspects.length > 0 && waitedMs < FREED_WITHIN_MS; waitedMs += 1000) {
      await sleep(1000);
      const still = await this.needlessEntries();
      suspects = suspects.filter((suspect) => still.includes(suspect));
    }
    return suspects.slice(0, 1).map((suspect) => `Left behind: ${suspect}.`);
  }

  /** Every environment deploys again and again, until each has had a turn. A deadlock stops that, and so does starvation. */
  async findStarved() {
    const giveUpAt = performance.now() + SERVED_WITHIN_MS;
    const unserved = new Map<Place, string[]>(this.places.map((place) => [place, []]));
    const lastGrantedAt = new Map<string, number>();
    const goesOn = () => unserved.size > 0 && performance.now() < giveUpAt;
    await Promise.all(
      this.places.map(async (place, index) => {
        // The migrations come last, when their locks are in use.
        await sleep((WORK_MS * (this.places.length - index)) / this.places.length);
        while (goesOn()) {
          const { isGranted, locks } = await this.deploy(place, goesOn);
          if (isGranted) unserved.delete(place);
          else if (unserved.has(place)) unserved.set(place, locks);
          for (const lock of isGranted ? locks : []) lastGrantedAt.set(lock, performance.now());
        }
      }),
    );
    const isIdle = (lock: string) => (lastGrantedAt.get(lock) ?? 0) < giveUpAt - SERVED_WITHIN_MS / 2;
    return [...unserved]
      .slice(0, 1)
      .map(
        ([{ project, environment }, locks]) =>
          `${locks.some(isIdle) ? 'Deadlock' : 'Starved'}: ${project} ${environment} never got its locks.`,
      );
  }

  /** The override passes every rule but the locks. */
  private async deploy(params: Place, goesOn: () => boolean) {
    const body = { onConflict: 'queue', override: 'a probe', leaseSeconds: 10 };
    let answer = await this.send({ route: 'publish', params, body, key: `probe-${this.requests++}` });
    const { deployment, claimToken } = answer?.body ?? {};
    const about = { project: params.project, id: deployment?.id };
    while (answer?.body.granted === false && goesOn()) {
      await sleep(WORK_MS);
      answer = await this.send({ route: 'heartbeat', params: about, body: { claimToken } });
    }
    const isGranted = answer?.body.granted === true;
    await sleep(WORK_MS);
    const outcome = isGranted ? 'succeeded' : 'cancelled';
    if (claimToken) await this.send({ route: 'complete', params: about, body: { claimToken, outcome } });
    return { isGranted, locks: Object.keys(answer?.body.deployment?.locks ?? {}) };
  }

  /** The holders and waiters whose deployments are neither under way nor on hold. */
  private async needlessEntries() {
    const locks: Lock[] = (await this.send({ route: 'listLocks', params: {} }))!.body.items;
    const needless: string[] = [];
    for (const { name, holders, waiters } of locks) {
      for (const { project, environment, deploymentId: id, status } of [...holders, ...waiters]) {
        if (status === 'recovery') continue;
        const params = { project: project!, environment: environment! };
        const {
          current,
          queue = [],
          freezes = [],
        } = (await this.send({ route: 'getEnvironment', params }))!.body;
        const needed = [
          current?.id,
          ...queue.map((each: any) => each.id),
          ...freezes.map((each: any) => each.deploymentId),
        ];
        if (!needed.includes(id)) needless.push(`${id} is ${status} for the lock "${name}"`);
      }
    }
    return needless;
  }
}
