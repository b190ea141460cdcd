import { z } from 'zod';
import { PolicyFile } from './policies.js';

/** Where a server has it. It needs no token, since an editor has none. */
export const POLICY_SCHEMA_PATH = '/policies.schema.json';

/** The JSON Schema of a file of policies, in the draft that editors know best. */
export function policyFileSchema(): object {
  return { title: 'Shiplock policies', ...z.toJSONSchema(PolicyFile, { io: 'input', target: 'draft-7' }) };
}
