import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { EnvironmentRef, NamedPolicy, PolicyChange } from '../../client/index.js';
import { describeRules, policySettings, sentence } from '../../wording/index.js';
import { address } from '../ui/address.js';
import { Difference } from '../ui/difference.js';
import { usePolicies } from './policies-query.js';

export function PolicyLink({ name }: { name: string }): ReactNode {
  return <Link href={address('/policies', { name })}>{name}</Link>;
}

export function Rules({ policy }: { policy: NamedPolicy }): ReactNode {
  const rules = describeRules(policy);
  if (rules.length === 0) return <span className="muted">It has no rules.</span>;
  return (
    <ul className="rules">
      {rules.map(([field, text]) => (
        <li key={field}>{sentence(field === 'locks' ? `locks: ${text}` : text)}</li>
      ))}
    </ul>
  );
}

export function PolicyDifference({ change: { before, after } }: { change: PolicyChange }): ReactNode {
  return (
    <Difference
      label="The difference"
      headings={['Now', 'After saving']}
      before={policySettings(before)}
      after={policySettings(after)}
    />
  );
}

/** The foot of an environment's card. */
export function AppliedPolicies({ where }: { where: EnvironmentRef }): ReactNode {
  const policies = usePolicies(where).data;
  if (!policies?.[0]) return null;
  const { project, environment } = where;
  return (
    <footer className="line muted">
      <ShieldCheck />
      <span className="grow">
        Policies:{' '}
        {policies.map(({ name, kinds }) => (kinds ? `${name} (${kinds.join(', ')})` : name)).join(', ')}
      </span>
      <Link href={address('/policies', { project, environment })}>See their rules</Link>
    </footer>
  );
}

/** Says, before a deploy is requested, what the policies will ask of it. */
export function DeployRules({ where }: { where: EnvironmentRef }): ReactNode {
  const policies = usePolicies(where).data?.filter(({ kinds }) => kinds?.includes('deploy') ?? true);
  if (!policies?.[0]) return null;
  return (
    <div className="stack tight small">
      {policies.map((policy) => (
        <div key={policy.name}>
          <h3>Policy {policy.name}</h3>
          <Rules policy={policy} />
        </div>
      ))}
    </div>
  );
}
