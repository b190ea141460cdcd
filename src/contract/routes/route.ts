import { z } from 'zod';
import { EnvironmentName, Id, Name } from '../fields.js';
import { type Role } from '../tokens.js';

/** One call of the API. The server's routing, access check, validation and OpenAPI all come from these. */
export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly path: string;
  readonly summary: string;
  /** The least role that may call it. */
  readonly role: Role;
  readonly params?: z.ZodObject;
  readonly query?: z.ZodObject;
  readonly body?: z.ZodType;
  /** Default, `LIMITS.bodyBytes`. */
  readonly bodyBytes?: number;
  readonly answer: z.ZodType;
  /** The statuses of success. Default 200. */
  readonly statuses?: readonly number[];
  /** The media type of the answer, where it is a stream of `answer` items rather than JSON. */
  readonly streams?: string;
  /** Whether it takes an `Idempotency-Key`. */
  readonly keyed?: boolean;
  /** Whether it is a deployment command, which can be an entry of a batch. */
  readonly batchable?: boolean;
  /** Whether a token that has expired may still call it, for a deployment that it began. */
  readonly outlastsExpiry?: boolean;
}

export const project = { path: '/v1/projects/:project', params: z.object({ project: Name }) };
export const environment = {
  path: `${project.path}/environments/:environment`,
  params: project.params.extend({ environment: EnvironmentName }),
};
export const deployment = {
  path: `${project.path}/deployments/:id`,
  params: project.params.extend({ id: Id }),
};
export const named = z.object({ name: Name });
