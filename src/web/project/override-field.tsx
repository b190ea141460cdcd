import type { ReactNode } from 'react';
import { type ActiveFreeze, LIMITS } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { Field, REQUIRED } from '../ui/form.js';
import { FreezeNotice } from './freeze-notice.js';

/** Says what is in a request's way, and asks an admin why it should pass. */
export function OverrideField({ freezes }: { freezes: ActiveFreeze[] }): ReactNode {
  const { isAdmin } = useSession();
  const freeze = freezes.find(({ recovery }) => recovery) ?? freezes[0];
  if (!freeze) return null;
  return (
    <>
      <FreezeNotice freeze={freeze} />
      {isAdmin && !freeze.recovery && (
        <Field label="Why it must pass the freeze" hint="It goes in the audit log.">
          <input name="override" {...REQUIRED} maxLength={LIMITS.reasonLength} autoComplete="off" />
        </Field>
      )}
    </>
  );
}
