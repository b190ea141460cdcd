import { z } from 'zod';
import { Kind } from './deployment.js';
import {
  EnvironmentName,
  EnvironmentPattern,
  Label,
  Name,
  Pattern,
  Reason,
  Time,
  wholeNumber,
} from './fields.js';
import { lowerAscii } from './identity.js';
import { LIMITS } from './limits.js';
import { LockMode } from './locks.js';

function listOf<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  const most = LIMITS.entriesPerRule;
  return z
    .array(item, 'must be a list')
    .min(1, 'must not be empty; leave it out instead')
    .max(most, `must hold at most ${most} entries`);
}

const Who = listOf(
  Label.trim()
    .overwrite(lowerAscii)
    .min(1, 'must not be empty')
    .refine((entry) => entry !== 'team:', 'must name a team'),
);

const policyFields = {
  description: Reason.optional().describe('Why it exists, or whom to ask. Refusals repeat it.'),
  project: Pattern.default('*').describe('The projects that it covers, with * for any text.'),
  environment: EnvironmentPattern.default('*').describe('The environments that it covers.'),
  kinds: listOf(Kind).optional().describe('Default, all. A rollback has the kind `deploy`.'),
  deployers: Who.optional().describe('Who may ask: patterns of principals, or `team:NAME`.'),
  workers: Who.optional().describe('Who may hold the claim, by `start` or as the caller.'),
  approvals: z
    .strictObject({
      count: wholeNumber(1, LIMITS.approvalCount).default(1).describe('How many different persons.'),
      from: Who.optional().describe(
        'Who may approve: patterns of persons, or `team:NAME`. Default, any person who may deploy there.',
      ),
    })
    .optional(),
  after: z
    .strictObject({
      environment: EnvironmentName,
      soakSeconds: wholeNumber(0, LIMITS.soakSeconds).optional().describe('How long ago, at least.'),
    })
    .optional()
    .describe('The version must have succeeded in this environment, and not have been rolled back there.'),
  onlyEnvironments: listOf(EnvironmentPattern)
    .optional()
    .describe('The names of the environments that exist, with * for any text.'),
  requireSequence: z.boolean().optional().describe('A deploy must carry a sequence.'),
  holdOnAbandon: z.boolean().optional().describe('Keeps the environment on hold if a holder goes silent.'),
  holdOnFailure: z.boolean().optional().describe('Keeps the environment on hold after a failure.'),
  locks: z
    .record(Name, LockMode)
    .refine((locks) => Object.keys(locks).length <= LIMITS.locksPerPolicy, {
      error: `must name at most ${LIMITS.locksPerPolicy} locks`,
    })
    .optional()
    .describe('Named locks across projects. Only an admin with no scope may set them.'),
};

type PolicyFields = z.infer<z.ZodObject<typeof policyFields>>;

/** Such a rule would protect nothing, or let nothing out, and its author would not find out until it mattered. */
function refuseUselessRules(policy: PolicyFields, context: z.RefinementCtx): void {
  const { environment, kinds, after, approvals } = policy;
  const refuse = (path: string[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });
  for (const rule of ['after', 'requireSequence'] as const)
    if (policy[rule] && kinds && !kinds.includes('deploy'))
      refuse([rule], 'applies only to the kind "deploy", which "kinds" leaves out');
  if (after?.environment === environment)
    refuse(['after', 'environment'], 'must not be the environment that the policy covers');
  const isClosed = approvals?.from?.every((entry) => !entry.includes('*') && !entry.startsWith('team:'));
  if (approvals && isClosed && new Set(approvals.from).size < approvals.count)
    refuse(['approvals', 'count'], 'is more than the number of persons in "from"');
}

export const PolicyBody = z.strictObject(policyFields).superRefine(refuseUselessRules);
export type PolicyBody = z.infer<typeof PolicyBody>;
export type PolicyInput = z.input<typeof PolicyBody>;

export const NamedPolicy = z.strictObject({ name: Name, ...policyFields }).superRefine(refuseUselessRules);
export type NamedPolicy = z.infer<typeof NamedPolicy>;

export const Policy = z
  .object({
    ...NamedPolicy.shape,
    revision: z.int().describe('Rises with every change, and is never given twice.'),
    by: z.string(),
    setAt: Time,
  })
  .meta({ id: 'Policy' });
export type Policy = z.infer<typeof Policy>;

export const PolicyAnswer = z.object({ policy: Policy });
export type PolicyAnswer = z.infer<typeof PolicyAnswer>;

export const ListedPolicy = Policy.extend({
  mayChange: z.boolean().describe('Whether the caller may replace or remove it.'),
});
export type ListedPolicy = z.infer<typeof ListedPolicy>;

export const PolicyList = z.object({ items: z.array(ListedPolicy) });
export type PolicyList = z.infer<typeof PolicyList>;

/** A file of policies, as `shiplock policy apply` reads it. */
export const PolicyFile = z.strictObject({
  policies: z
    .array(NamedPolicy, 'must be a list')
    .max(LIMITS.policiesAtOnce, `must hold at most ${LIMITS.policiesAtOnce} policies`)
    .superRefine((policies, context) => {
      const seen = new Set<string>();
      policies.forEach(({ name }, index) => {
        if (seen.has(name))
          context.addIssue({ code: 'custom', path: [index, 'name'], message: `"${name}" is used twice` });
        seen.add(name);
      });
    }),
});
export type PolicyFile = z.infer<typeof PolicyFile>;

export const ApplyPoliciesBody = PolicyFile.extend({
  prune: z.boolean().optional().describe('Also removes every other policy that the caller may change.'),
  dryRun: z.boolean().optional().describe('Only gives the difference.'),
  ifUnchanged: Label.optional().describe(
    "An earlier answer's `fingerprint`. If the policies have changed since, nothing is applied.",
  ),
});
export type ApplyPoliciesBody = z.infer<typeof ApplyPoliciesBody>;
export type ApplyPoliciesInput = z.input<typeof ApplyPoliciesBody>;

export const PolicyChange = z.object({
  name: z.string(),
  before: Policy.nullable().describe('Null for one that is added.'),
  after: NamedPolicy.nullable().describe('Null for one that is removed.'),
});
export type PolicyChange = z.infer<typeof PolicyChange>;

export const ApplyPoliciesAnswer = z.object({
  changes: z.array(PolicyChange),
  unchanged: z.int().describe('How many of the given policies were already as given.'),
  fingerprint: z.string().describe('Stands for the policies that the caller may change, as they are now.'),
});
export type ApplyPoliciesAnswer = z.infer<typeof ApplyPoliciesAnswer>;

export const EnvironmentPolicies = z.object({
  project: z.string(),
  environment: z.string(),
  policies: z.array(ListedPolicy).describe('Every policy whose patterns match. All of them apply.'),
  kinds: z
    .record(Kind, z.array(z.string()))
    .describe('For each kind of request, the names of the policies that apply to it.'),
});
export type EnvironmentPolicies = z.infer<typeof EnvironmentPolicies>;
