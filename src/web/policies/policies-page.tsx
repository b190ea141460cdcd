import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { ListedPolicy, Policy } from '../../client/index.js';
import { Coverage } from '../freezes/freeze-facts.js';
import { useSession } from '../session/session.js';
import { useParams } from '../ui/address.js';
import { Notice, Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Search } from '../ui/search.js';
import { Table } from '../ui/table.js';
import { Ago } from '../ui/time.js';
import { usePolicies } from './policies-query.js';
import { PolicyDialog } from './policy-dialog.js';
import { Rules } from './policy-facts.js';
import { KINDS } from './policy-form.js';
import { RemoveDialog } from './remove-dialog.js';

const SHOWN = 100;

type Action =
  { readonly type: 'edit'; readonly policy?: Policy } | { readonly type: 'remove'; readonly policy: Policy };

function matches({ name, description = '', project, environment }: Policy, search: string): boolean {
  const text = [name, description, project, environment].join(' ').toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function PoliciesPage(): ReactNode {
  const { isAdmin } = useSession();
  const { project, environment, name, q = '' } = useParams();
  const where = project && environment ? { project, environment } : undefined;
  const policies = usePolicies(where);
  const [action, setAction] = useState<Action | null>(null);
  const onClose = (): void => setAction(null);
  const found = policies.data?.filter((policy) => (!name || policy.name === name) && matches(policy, q));

  return (
    <>
      <PageHeader
        title="Policies"
        about="Rules that no caller can leave out. Every policy that covers a request applies to it."
      >
        <Search label="Search policies" placeholder="Name, description or pattern" resets={['name']} />
        {isAdmin && (
          <button className="primary" onClick={() => setAction({ type: 'edit' })}>
            <Plus /> New policy
          </button>
        )}
      </PageHeader>
      {(where ?? name) && (
        <Notice tone="neutral" action={<Link href="/policies">Show all policies</Link>}>
          {where
            ? `These apply to ${project} in ${environment}.`
            : `This is the policy ${name} as it is today.`}
        </Notice>
      )}
      <Pending query={policies} />
      {found?.length === 0 && (
        <p className="card blank">{where || name || q ? 'No policy matches.' : 'There are no policies.'}</p>
      )}
      {found?.[0] && (
        <div className="card">
          <Table name="policies" columns={['Policy', 'Covers', 'Rules', '']}>
            {found.slice(0, SHOWN).map((policy) => (
              <Row key={policy.name} policy={policy} begin={setAction} />
            ))}
          </Table>
          {found.length > SHOWN && (
            <footer className="muted">
              These are the first {SHOWN} of {found.length.toLocaleString('en')}. Search to see others.
            </footer>
          )}
        </div>
      )}
      {action?.type === 'edit' && <PolicyDialog policy={action.policy} onClose={onClose} />}
      {action?.type === 'remove' && <RemoveDialog policy={action.policy} onClose={onClose} />}
    </>
  );
}

function Row({ policy, begin }: { policy: ListedPolicy; begin: (action: Action) => void }): ReactNode {
  const { isAdmin } = useSession();
  const { name, description, kinds, revision, by, setAt, mayChange } = policy;
  return (
    <tr>
      <td>
        <strong>{name}</strong>
        {description && <p>{description}</p>}
        <p className="muted small">
          Revision {revision}, set by {by} <Ago at={setAt} />
        </p>
      </td>
      <td>
        <div>
          <Coverage covered={policy} />
          {kinds && <p className="muted small">Only: {kinds.map((kind) => KINDS[kind]).join(', ')}</p>}
        </div>
      </td>
      <td>
        <Rules policy={policy} />
      </td>
      <td>
        {mayChange && (
          <div className="actions">
            <button
              className="small"
              aria-label={`Edit ${name}`}
              onClick={() => begin({ type: 'edit', policy })}
            >
              Edit
            </button>
            <button
              className="small"
              aria-label={`Remove ${name}`}
              onClick={() => begin({ type: 'remove', policy })}
            >
              Remove
            </button>
          </div>
        )}
        {isAdmin && !mayChange && <span className="muted small">Beyond your scope</span>}
      </td>
    </tr>
  );
}
