import { Snowflake } from 'lucide-react';
import type { ReactNode } from 'react';
import { type ActiveFreeze, LIMITS } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { Field } from '../ui/form.js';
import { Notice } from '../ui/notice.js';

/** Says that an environment is frozen, and asks an admin why the freeze should be passed. */
export function OverrideField({ freeze }: { freeze: ActiveFreeze | undefined }): ReactNode {
  const { isAdmin } = useSession();
  if (!freeze) return null;
  return (
    <>
      <Notice tone="frozen" icon={Snowflake}>
        <strong>Frozen</strong> by {freeze.by}: {freeze.reason}
      </Notice>
      {isAdmin && (
        <Field label="Why it must pass the freeze" hint="It goes in the audit log.">
          <input name="override" required maxLength={LIMITS.reasonLength} autoComplete="off" />
        </Field>
      )}
    </>
  );
}
