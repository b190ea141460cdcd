import type { Routes } from '../../src/contract/index.js';
import type { Call } from '../../src/history/guarantees/index.js';
import type { Random } from './random.js';
import { sleep } from './world.js';

export interface Request {
  readonly route: keyof Routes;
  readonly params: Record<string, string>;
  readonly body?: any;
  readonly key?: string;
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
  /** Answers that these clients should never get, and that no guarantee speaks of. */
  readonly surprises: string[] = [];

  constructor(
    private readonly transport: Transport,
    protected readonly random: Random,
  ) {}

  protected async send(request: Request) {
    const { route, params, body, key } = request;
    const sentAt = performance.now();
    const answer = await this.transport(request);
    if (!/Slug|Freeze/.test(route)) {
      this.calls.push({
        ...{ route: route as Call['route'], project: params.project!, environment: params.environment },
        ...{
          deploymentId: params.id,
          idempotencyKey: key,
          claimToken: body?.claimToken,
          outcome: body?.outcome,
        },
        ...{ sentAt, reply: answer && { ...answer, at: performance.now() } },
      });
    }
    if (answer?.status === 400 && answer.body.field !== 'to') this.surprises.push(answer.body.detail);
    if (answer?.status === 404 && params.id) this.surprises.push(`A ${route} did not find ${params.id}.`);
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
