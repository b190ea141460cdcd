import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { Principal, Routes } from '../../contract/index.js';
import type { CommandContext } from '../../domain/index.js';
import type { Clock } from '../../runtime/clock.js';

/** Who asks, and by when they must be answered. */
export interface Caller {
  readonly principal: Principal;
  readonly requestId: string;
  readonly deadline: number;
}

/** What `AccessGuard` learns of a request. */
export interface AuthenticatedCaller extends Caller {
  /** The API token as it was sent. */
  readonly bearer: string;
  /** When the request came, by the shared clock. */
  readonly arrivedAt: number;
}

declare module 'fastify' {
  interface FastifyRequest {
    caller: AuthenticatedCaller | null;
  }
}

type Part<Name extends keyof Routes, Key extends string> =
  Routes[Name] extends Record<Key, infer Schema> ? z.output<Schema> : undefined;

/** A request that is authenticated, in scope by its path, and valid by its route's schemas. */
export interface Call<Name extends keyof Routes> extends AuthenticatedCaller {
  readonly params: Part<Name, 'params'>;
  readonly query: Part<Name, 'query'>;
  readonly body: Part<Name, 'body'>;
  readonly idempotencyKey: string | undefined;
  readonly request: FastifyRequest;
  readonly reply: FastifyReply;
}

export function commandContext({ principal, requestId }: Caller, clock: Clock): CommandContext {
  return {
    now: clock.now(),
    clockShiftMs: clock.shiftMs(),
    requestId,
    principal: principal.name,
    caller: principal,
  };
}
