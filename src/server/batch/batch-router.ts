import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { ExternalContextCreator, ModuleRef } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import createRouter, { type HTTPMethod } from 'find-my-way';
import {
  type BatchAnswer,
  type BatchRequest,
  LIMITS,
  type Route,
  routes,
  type Routes,
} from '../../contract/index.js';
import { newId } from '../../runtime/ids.js';
import type { EndpointConfig } from '../http/endpoint.js';
import { ROUTER_OPTIONS } from '../http/fastify-adapter.js';
import { ProblemFilter } from '../http/problem.filter.js';
import { asProblem, Refusal, tooLarge } from '../http/refusal.js';
import { Log } from '../observability/log.js';
import { type AnsweredRequest, RequestRecorder } from '../observability/request-recorder.js';
import { PublishingController } from '../publishing/publishing.controller.js';

interface Target {
  readonly config: EndpointConfig;
  /** The controller's method, behind the same guards, pipes and interceptors as its route. */
  readonly handle: (request: EntryRequest, reply: EntryReply) => Promise<unknown>;
}

/** The parts of a Fastify request that a deployment command looks at. */
type EntryRequest = AnsweredRequest & Pick<FastifyRequest, 'headers' | 'params' | 'body'>;

/** An entry has a status, and no headers. */
class EntryReply {
  constructor(public statusCode: number) {}

  code(statusCode: number): this {
    this.statusCode = statusCode;
    return this;
  }
}

/** Answers each entry of a batch as its own route would have. */
@Injectable()
export class BatchRouter implements OnModuleInit {
  private readonly router = createRouter(ROUTER_OPTIONS);
  private readonly problems: ProblemFilter;

  constructor(
    private readonly modules: ModuleRef,
    private readonly contexts: ExternalContextCreator,
    private readonly recorder: RequestRecorder,
    log: Log,
  ) {
    this.problems = new ProblemFilter(log);
  }

  onModuleInit(): void {
    const controller = this.modules.get(PublishingController, { strict: false });
    const noBuiltInParams = { exchangeKeyForValue: () => undefined };
    for (const [name, route] of Object.entries<Route>(routes) as [
      keyof Routes & keyof PublishingController,
      Route,
    ][]) {
      if (!route.batchable) continue;
      // eslint-disable-next-line @typescript-eslint/unbound-method -- Nest reads its metadata, and binds it
      const method = controller[name] as (...args: unknown[]) => unknown;
      const handle = this.contexts.create(
        controller,
        method,
        name,
        ROUTE_ARGS_METADATA,
        noBuiltInParams,
        undefined,
        undefined,
        {
          guards: true,
          interceptors: true,
        },
      );
      this.router.on(route.method, route.path, () => {}, {
        config: { name, route },
        handle,
      } satisfies Target);
    }
  }

  async answer(
    { method, path, body, idempotencyKey }: BatchRequest,
    batch: FastifyRequest,
  ): Promise<BatchAnswer['answers'][number]> {
    const startedAt = performance.now();
    const found = this.router.find(method as HTTPMethod, path);
    const target = found?.store as Target | undefined;
    const request: EntryRequest = {
      id: newId('req'),
      method,
      url: path,
      headers: { ...batch.headers, 'idempotency-key': idempotencyKey },
      routeOptions: { config: target?.config ?? {} },
      params: found?.params,
      query: found?.searchParams,
      body,
      caller: batch.caller,
      refusal: null,
    };
    const reply = new EntryReply(target?.config.route.statuses?.[0] ?? 200);
    let answer: unknown;
    try {
      if (!target)
        throw new Refusal(
          'not_found',
          `A batch takes only the deployment commands, and ${method} ${path.split('?', 1)[0]} is none.`,
        );
      if (isTooLarge(body, batch)) throw tooLarge(LIMITS.bodyBytes);
      answer = await target.handle(request, reply);
    } catch (error) {
      const problem = asProblem((request.refusal = this.problems.explain(error, request)), request.id);
      reply.code(problem.status);
      answer = problem;
    }
    this.recorder.record(request, reply.statusCode, performance.now() - startedAt);
    return { status: reply.statusCode, body: answer };
  }
}

function isTooLarge(body: unknown, batch: FastifyRequest): boolean {
  return (
    (batch.body as Buffer).length > LIMITS.bodyBytes &&
    Buffer.byteLength(JSON.stringify(body ?? {})) > LIMITS.bodyBytes
  );
}
