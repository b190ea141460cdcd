import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { ExternalContextCreator, ModuleRef } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import createRouter, { type HTTPMethod } from 'find-my-way';
import { z } from 'zod';
import {
  type BatchAnswer,
  BatchRequest,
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
import { validate } from '../http/validate.js';
import { Log } from '../observability/log.js';
import { type AnsweredRequest, RequestRecorder } from '../observability/request-recorder.js';
import { PublishingController } from '../publishing/publishing.controller.js';

interface Target {
  readonly config: EndpointConfig;
  /** The controller's method, behind the same guards, pipes and interceptors as its route. */
  readonly handle: (request: EntryRequest, reply: EntryReply) => Promise<unknown>;
}

/** The parts of a Fastify request that a deployment command looks at. */
type EntryRequest = Writable<AnsweredRequest & Pick<FastifyRequest, 'headers' | 'params' | 'body'>>;
type Writable<Fields> = { -readonly [Name in keyof Fields]: Fields[Name] };

const Entry = z.compile(BatchRequest);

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
  /** With `onBadUrl`, a path that cannot be decoded is found with no target. */
  private readonly router = createRouter({ ...ROUTER_OPTIONS, onBadUrl: () => {} });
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

  async answer(entry: unknown, batch: FastifyRequest): Promise<BatchAnswer['answers'][number]> {
    const startedAt = performance.now();
    // An entry that cannot be read is logged under the batch's own path.
    const request: EntryRequest = {
      id: newId('req'),
      method: batch.method,
      url: batch.url,
      headers: batch.headers,
      routeOptions: { config: {} },
      params: undefined,
      query: undefined,
      body: undefined,
      caller: batch.caller,
      refusal: null,
    };
    const reply = new EntryReply(200);
    let answer: unknown;
    try {
      const { config, handle } = this.route(validate(Entry, entry, 'entry'), request);
      if (isTooLarge(request.body, batch)) throw tooLarge();
      answer = await handle(request, reply.code(config.route.statuses?.[0] ?? 200));
    } catch (error) {
      const problem = asProblem((request.refusal = this.problems.explain(error, request)), request.id);
      reply.code(problem.status);
      answer = problem;
    }
    this.recorder.record(request, reply.statusCode, performance.now() - startedAt);
    return { status: reply.statusCode, body: answer };
  }

  /** Finds the entry's target, and fills in `request` as Fastify would have. */
  private route({ method, path, body, idempotencyKey }: BatchRequest, request: EntryRequest): Target {
    request.method = method;
    request.url = path;
    const found = this.router.find(method as HTTPMethod, path);
    if (!found)
      throw new Refusal(
        'not_found',
        `A batch takes only the deployment commands, and ${method} ${path.split('?', 1)[0]} is none.`,
      );
    const target = found.store as Target | null;
    if (!target) throw new Refusal('invalid_request', 'The path has a % that does not encode UTF-8 text.');
    // HTTP drops the spaces around a header's value, and a retry that comes alone must have the same key.
    request.headers = { ...request.headers, 'idempotency-key': idempotencyKey?.trim() };
    request.routeOptions = { config: target.config };
    request.params = found.params;
    request.query = found.searchParams;
    request.body = body;
    return target;
  }
}

function isTooLarge(body: unknown, batch: FastifyRequest): boolean {
  if ((batch.body as Buffer).length <= LIMITS.bodyBytes) return false;
  try {
    return Buffer.byteLength(JSON.stringify(body ?? {})) > LIMITS.bodyBytes;
  } catch {
    // It is nested too deeply to be written out, and validation refuses it for that.
    return false;
  }
}
