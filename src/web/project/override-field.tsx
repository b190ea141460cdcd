import { type ReactNode, useState } from 'react';
import { type ActiveFreeze, type EnvironmentRef, LIMITS } from '../../client/index.js';
import { usePolicies } from '../policies/policies-query.js';
import { useSession } from '../session/session.js';
import { Field, REQUIRED } from '../ui/form.js';
import { FreezeNotice } from './freeze-notice.js';

interface Props {
  readonly freezes: ActiveFreeze[];
  /** Absent for a new environment. */
  readonly where?: EnvironmentRef;
}

/** Says what is in a request's way, and asks an admin why it should pass. */
export function OverrideField({ freezes, where }: Props): ReactNode {
  const { isAdmin } = useSession();
  const hasPolicies = Boolean(usePolicies(where).data?.length);
  const [passesPolicies, setPassesPolicies] = useState(false);
  const freeze = freezes.find(({ recovery }) => recovery) ?? freezes[0];
  const reason = (label: string): ReactNode => (
    <Field
      label={label}
      hint={`${hasPolicies ? 'The request then skips approvals and all other rules of policies, except locks. ' : ''}It goes in the audit log.`}
    >
      <input name="override" {...REQUIRED} maxLength={LIMITS.reasonLength} autoComplete="off" />
    </Field>
  );
  if (freeze)
    return (
      <>
        <FreezeNotice freeze={freeze} />
        {isAdmin && !freeze.recovery && reason('Why it must pass the freeze')}
      </>
    );
  if (!isAdmin || !where || !hasPolicies) return null;
  return (
    <>
      <label className="line">
        <input
          type="checkbox"
          checked={passesPolicies}
          onChange={({ target }) => setPassesPolicies(target.checked)}
        />{' '}
        Override the policies
      </label>
      {passesPolicies && reason('Why it must pass them')}
    </>
  );
}
