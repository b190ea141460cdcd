import type { FastifyInstance } from 'fastify';
import { POLICY_SCHEMA_PATH, policyFileSchema } from '../../contract/policy-schema.js';

/** Any origin may read it, since editors that run in a browser ask from their own. */
export function servePolicySchema(fastify: FastifyInstance): void {
  let schema: object | undefined;
  fastify.get(POLICY_SCHEMA_PATH, (_, reply) =>
    reply.header('access-control-allow-origin', '*').send((schema ??= policyFileSchema())),
  );
}
