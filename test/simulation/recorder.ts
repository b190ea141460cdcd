import type { Routes } from '../../src/contract/index.js';
import { shownBy, surviving } from '../../src/guarantees/client-history.js';
import type { Call, Interval } from '../../src/guarantees/index.js';
import type { CallerName } from './callers.js';
import type { Random } from './random.js';
import { sleep } from './world.js';

export type Place = { project: string; environment: string };

export interface Request {
  readonly route: keyof Routes;
  readonly params: Record<string, string>;
  readonly body?: any;
  readonly key?: string;
  /** Sent with this token in place of the admin's, where the transport has it. */
  readonly as?: CallerName;
}

export interface Answer {
  readonly status: number;
  readonly body: any;
}

/** Takes a request to some replica. It gives nothing when no answer came. */
export type Transport = (request: Request) => Promise<Answer | undefined>;

/** Sends requests and keeps their history. An unknown outcome is given as no answer. */
export class Recorder {
  readonly calls: Call[] = [];
  /** Whoever makes the store lose history adds the time here, so that what is forgotten is no surprise. */
  readonly losses: Interval[] = [];
  private readonly invalid: string[] = [];

  constructor(
    private readonly transport: Transport,
    protected readonly random: Random,
  ) {}

  /** Answers that these clients should never get, and that no guarantee speaks of. */
  get surprises() {
    const { calls = [] } = surviving(this);
    const remembered = new Set(calls.flatMap((call) => shownBy(call).map(({ id }) => id)));
    const misses = calls.filter(
      ({ reply, deploymentId }) => reply?.status === 404 && remembered.has(deploymentId!),
    );
    return [
      ...this.invalid,
      ...misses.map(({ route, deploymentId }) => `A ${route} did not find ${deploymentId}.`),
    ];
  }

  protected async send(request: Request) {
    const { route, params, body, key } = request;
    const sentAt = performance.now();
    const answer = await this.transport(request);
    if (!/Slug|Freeze|Worker|Locks|Policies|removePolicy/.test(route)) {
      this.calls.push({
        ...{ route: route as Call['route'], project: params.project!, environment: params.environment },
        ...{
          deploymentId: params.id,
          idempotencyKey: key,
          claimToken: body?.claimToken,
          outcome: body?.outcome,
          version: body?.version,
          from: body?.from,
        },
        ...{ sentAt, reply: answer && { ...answer, at: performance.now() } },
      });
    }
    if (answer?.status === 400 && !/^(to|toVersion|from|version)$/.test(answer.body.field))
      this.invalid.push(answer.body.detail);
    return answer && answer.status < 500 ? { ...answer, sentAt } : undefined;
  }

  protected async persist(request: Request) {
    for (let attempt = 0; attempt < 8; attempt++) {
      const answer = await this.send(request);
      if (answer) return answer;
      await sleep(this.random.between(10, 400));
    }
    return undefined;
  }

  protected heartbeat({ deployment: { project, id }, claimToken }: any) {
    return this.send({ route: 'heartbeat', params: { project, id }, body: { claimToken } });
  }

  protected complete({ deployment: { project, id }, claimToken }: any, outcome: string) {
    return this.persist({ route: 'complete', params: { project, id }, body: { claimToken, outcome } });
  }

  protected intervene(route: 'cancel' | 'forceRelease', { project, id }: Record<string, string>) {
    return this.send({
      route,
      params: { project: project!, id: id! },
      body: { reason: 'an operator asked' },
    });
  }
}
