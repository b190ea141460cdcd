import type { ReactNode } from 'react';
import { LIMITS } from '../../client/index.js';
import { serverTime } from '../live/clock.js';
import { useSession } from '../session/session.js';
import type { Params } from '../ui/address.js';
import { ActionDialog } from '../ui/dialog.js';
import { Field, ReasonField } from '../ui/form.js';

const HOURS = {
  'Until it is lifted': '',
  'For an hour': 1,
  'For 4 hours': 4,
  'For a day': 24,
  'For 3 days': 72,
};

interface FreezeProps {
  /** Without one, the dialog asks for patterns. */
  readonly place?: { readonly project: string; readonly environment: string };
  readonly onClose: () => void;
}

export function FreezeDialog({ place, onClose }: FreezeProps): ReactNode {
  const { api } = useSession();
  const freeze = ({
    reason = '',
    hours,
    project = place?.project,
    environment = place?.environment,
  }: Params): Promise<unknown> => {
    const until = hours && new Date(serverTime() + Number(hours) * 3_600_000).toISOString();
    // A name that is in use would replace that freeze.
    return api.setFreeze(`freeze-${serverTime().toString(36)}`, { reason, project, environment, until });
  };
  return (
    <ActionDialog
      title={place ? `Freeze ${place.project} in ${place.environment}` : 'New freeze'}
      verb="Freeze"
      risky
      act={freeze}
      onClose={onClose}
    >
      <p>New requests are refused and waiters stay queued. A running deployment goes on.</p>
      {!place && (
        <>
          <Field label="Projects" hint="A name, or a pattern with *.">
            <input name="project" required defaultValue="*" maxLength={LIMITS.nameLength} />
          </Field>
          <Field label="Environments">
            <input name="environment" required defaultValue="production" maxLength={LIMITS.nameLength} />
          </Field>
        </>
      )}
      <ReasonField />
      <Field label="How long">
        <select name="hours">
          {Object.entries(HOURS).map(([words, hours]) => (
            <option key={words} value={hours}>
              {words}
            </option>
          ))}
        </select>
      </Field>
    </ActionDialog>
  );
}

export function LiftDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const { api } = useSession();
  return (
    <ActionDialog
      title={`Lift ${name}`}
      verb="Lift the freeze"
      risky
      act={() => api.liftFreeze(name)}
      onClose={onClose}
    >
      <p>
        It is removed for good, from every project and environment that it covers. Waiting deployments may
        start at once.
      </p>
    </ActionDialog>
  );
}
