import { useMutation, useQuery } from '@tanstack/react-query';
import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { LoginTerms } from '../../client/index.js';
import { isSessionToken } from '../../contract/session-token.js';
import { count, ROLE_RIGHTS } from '../../wording/index.js';
import { Facts } from '../ui/facts.js';
import { Field, onSubmit, REQUIRED } from '../ui/form.js';
import { Notice, Pending } from '../ui/notice.js';
import { useTitle } from '../ui/page.js';
import { useSession } from './session.js';
import { apiToken, signOut } from './token.js';

/** Where a person confirms the code of `shiplock login`. No link can fill it in, so one click allows nothing. */
export function LoginPage(): ReactNode {
  useTitle('Sign in a terminal');
  return (
    <div className="card welcome stack">
      <h1>Sign in a terminal</h1>
      {isSessionToken(apiToken.get() ?? '') ? (
        <Confirmation />
      ) : (
        <Notice tone="warning" action={<button onClick={() => signOut()}>Sign in as yourself</button>}>
          This browser uses an API token. Only a person who has signed in can confirm a code.
        </Notice>
      )}
    </div>
  );
}

function Confirmation(): ReactNode {
  const { api, principal, mayDeploy } = useSession();
  const terms = useQuery({
    queryKey: ['login-terms'],
    queryFn: () => api.request<LoginTerms>('POST', '/auth/login/terms', { repeatable: true }),
  });
  // Confirming a code twice gives one session.
  const { mutate, isPending, isSuccess, error } = useMutation({
    mutationFn: (code?: string) =>
      api.request('POST', '/auth/login/confirm', { body: { code }, repeatable: true }),
  });
  if (!terms.data) return <Pending query={terms} />;
  if (isSuccess)
    return (
      <Notice tone="ok" icon={Check}>
        <strong>The terminal may act as you.</strong> You can close this page. To end its session, run{' '}
        <code>shiplock logout</code> there.
      </Notice>
    );
  const { name, role, projects, environments, teams } = principal;
  return (
    <form className="stack" aria-busy={isPending} onSubmit={onSubmit(({ code }) => mutate(code))}>
      <p>The terminal that shows the code will be able to do all that you can, under your name.</p>
      <Facts
        facts={{
          'Acts as': name,
          For: count(terms.data.hours, 'hour'),
          May: ROLE_RIGHTS[role] + (mayDeploy ? '. Approve deployments, where a policy lets you.' : ''),
          Projects: projects?.join(', ') ?? 'All',
          Environments: environments?.join(', ') ?? 'All',
          Teams: teams?.join(', '),
        }}
      />
      <Notice tone="warning">
        Enter only a code that you have just got from <code>shiplock login</code> yourself. If someone sent
        you the code, they would be signed in as you.
      </Notice>
      <Field label="Code">
        <input
          name="code"
          className="login-code"
          {...REQUIRED}
          maxLength={30}
          placeholder="XXXX-XXXX-XXXX"
          autoComplete="off"
          autoCapitalize="characters"
          spellCheck={false}
          autoFocus
        />
      </Field>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <footer className="actions">
        <Link className="button" href="/">
          Cancel
        </Link>
        <button className="primary" disabled={isPending}>
          Allow this terminal
        </button>
      </footer>
    </form>
  );
}
