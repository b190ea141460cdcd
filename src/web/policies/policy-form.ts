import type { Kind, LockMode, NamedPolicy } from '../../client/index.js';
import type { Params } from '../ui/address.js';

export const KINDS: Record<Kind, string> = {
  deploy: 'Deploys and rollbacks',
  task: 'Tasks',
  destroy: 'Destroys',
};
export const SOAK_UNITS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };

/** A name can hold spaces and commas, so a list has one entry on each line. */
function entries(text: string | undefined): string[] | undefined {
  return text
    ?.split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** The largest unit in which a soak is a whole number. */
export function soakUnit(seconds: number | undefined): number {
  return (seconds && Object.values(SOAK_UNITS).find((unit) => seconds % unit === 0)) || SOAK_UNITS.minutes;
}

export function locksIn({ locks = {} }: Pick<NamedPolicy, 'locks'>, mode: LockMode): string[] {
  return Object.keys(locks).filter((name) => locks[name] === mode);
}

/** The policy that the form's fields spell. The server checks it, so a half-filled rule is passed on and never dropped. */
export function policyFrom(fields: Params): NamedPolicy {
  const { name = '', description, project = '', environment = '', count, approvers, after, soak } = fields;
  const allKinds = Object.keys(KINDS) as Kind[];
  const kinds = allKinds.filter((kind) => fields[kind]);
  const locks = (['shared', 'exclusive'] as const).flatMap((mode) =>
    (entries(fields[mode]) ?? []).map((lock) => [lock, mode] as const),
  );
  const flag = (field: string): true | undefined => (fields[field] ? true : undefined);
  const soakSeconds = soak ? Math.round(Number(soak) * Number(fields.soakUnit)) : undefined;
  return {
    name,
    description,
    project,
    environment,
    kinds: kinds.length < allKinds.length ? kinds : undefined,
    deployers: entries(fields.deployers),
    workers: entries(fields.workers),
    approvals: (count ?? approvers) ? { count: Number(count ?? 1), from: entries(approvers) } : undefined,
    after: (after ?? soak) ? { environment: after ?? '', soakSeconds } : undefined,
    onlyEnvironments: entries(fields.onlyEnvironments),
    requireSequence: flag('requireSequence'),
    holdOnAbandon: flag('holdOnAbandon'),
    holdOnFailure: flag('holdOnFailure'),
    locks: locks.length > 0 ? Object.fromEntries(locks) : undefined,
  };
}
