import type { ReactNode } from 'react';
import type { TokenInfo } from '../../client/index.js';
import { count } from '../../wording/index.js';
import { useNow } from '../live/clock.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Field } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { Time } from '../ui/time.js';
import { expiryOf, LifetimeField, Secret } from './token-facts.js';

const OVERLAP_HOURS = [1, 24, 7 * 24];

export function RotateDialog({ token, onClose }: { token: TokenInfo; onClose: () => void }): ReactNode {
  const { api, principal } = useSession();
  const { name, expiresAt } = token;
  const now = useNow();
  const hasExpired = expiresAt !== null && Date.parse(expiresAt) <= now;
  const ownPerson = principal.person ?? principal.onBehalfOf;

  // If an answer is lost, a second rotation leaves the secret in use with the overlap that the first gave it.
  const rotate = async ({ hours = '0', days }: Params): Promise<ActionResult> => {
    const overlapSeconds = Number(hours) * 3600;
    const created = await api.rotateToken(name, { overlapSeconds, expiresAt: expiryOf(days) });
    const overlap = overlapSeconds > 0 && created.previousExpiresAt && (
      <>
        The old secret works until <Time at={created.previousExpiresAt} to="minute" />.
      </>
    );
    return { report: <Secret created={created}>{overlap}</Secret> };
  };
  return (
    <ActionDialog title={`Rotate ${name}`} verb="Rotate the token" act={rotate} onClose={onClose}>
      <p>The token gets a new secret, and keeps its name, role and scope.</p>
      {!hasExpired && (
        <Field label="The old secret works for" hint="Deploys that have begun can finish after that.">
          <select name="hours" defaultValue={24}>
            {OVERLAP_HOURS.map((hours) => (
              <option key={hours} value={hours}>
                {hours < 24 ? count(hours, 'hour') : count(hours / 24, 'day')}
              </option>
            ))}
            {/* The page would be signed out before it could show the new secret. */}
            {name !== principal.name && <option value={0}>No time</option>}
          </select>
        </Field>
      )}
      {hasExpired ? (
        <LifetimeField days="90" />
      ) : (
        <LifetimeField without={expiresAt ? 'As before' : 'Never'} />
      )}
      {ownPerson && ownPerson !== (token.person ?? token.onBehalfOf) && (
        <Notice tone="warning">
          You will see the new secret, so its requests will count as yours. You will not be able to approve
          them
          {token.person && `, and it will stop being ${token.person}’s token`}.
        </Notice>
      )}
    </ActionDialog>
  );
}
