import type { ReactNode } from 'react';
import type { CreatedToken, TokenInfo } from '../../client/index.js';
import { count } from '../../wording/index.js';
import { daysFromNow } from '../live/clock.js';
import { Copyable } from '../ui/copy.js';
import { Field } from '../ui/form.js';

const LIFETIME_DAYS = [1, 7, 30, 90, 365];

export function Scope({ token }: { token: TokenInfo }): ReactNode {
  const { projects, environments, teams, person, onBehalfOf } = token;
  const owners = [
    person && `Person: ${person}`,
    onBehalfOf && `On behalf of: ${onBehalfOf}`,
    teams && `Teams: ${teams.join(', ')}`,
  ].filter(Boolean);
  return (
    <>
      {projects?.join(', ') ?? 'All projects'} <span className="muted">in</span>{' '}
      {environments?.join(', ') ?? 'all environments'}
      {owners.length > 0 && <div className="muted small">{owners.join(' · ')}</div>}
    </>
  );
}

export function Secret({ created, children }: { created: CreatedToken; children?: ReactNode }): ReactNode {
  return (
    <div className="stack tight">
      <p>
        <strong>Copy the secret of {created.name} now.</strong> It is shown only this once. {children}
      </p>
      <Copyable text={created.token} />
    </div>
  );
}

/** Read it with `expiryOf`. `without` says what it means to choose no lifetime. */
export function LifetimeField({ without, days = '' }: { without?: string; days?: string }): ReactNode {
  return (
    <Field label="Expires">
      <select name="days" defaultValue={days}>
        {LIFETIME_DAYS.map((each) => (
          <option key={each} value={each}>
            In {count(each, 'day')}
          </option>
        ))}
        {without && <option value="">{without}</option>}
      </select>
    </Field>
  );
}

export function expiryOf(days: string | undefined): string | undefined {
  return days && daysFromNow(Number(days));
}
