import { type ReactNode, useRef, useState } from 'react';
import { hasCode, LIMITS, type Role, ShiplockError } from '../../client/index.js';
import { ROLE_RIGHTS } from '../../wording/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Field, PLAIN, REQUIRED } from '../ui/form.js';
import { expiryOf, LifetimeField, Secret } from './token-facts.js';

/** Text with no item gives an empty list, which the server refuses. It must not pass for "all". */
const items = (text: string | undefined, separator: RegExp): string[] | undefined =>
  text?.split(separator).filter(Boolean);

export function CreateDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { api, principal } = useSession();
  const [role, setRole] = useState<Role>('deployer');
  const mayHaveArrived = useRef(false);
  const ownPerson = principal.person ?? principal.onBehalfOf;

  const create = async ({
    name = '',
    projects,
    environments,
    teams,
    person,
    days,
  }: Params): Promise<ActionResult> => {
    try {
      const created = await api.createToken({
        name,
        role,
        projects: items(projects, /[\s,]+/),
        // A comma can be part of a branch's name, and `fix,production` must not grant production.
        environments: items(environments, /,?\s+/),
        teams: items(teams, /[\s,]+/),
        person,
        expiresAt: expiryOf(days),
      });
      return { report: <Secret created={created} /> };
    } catch (error) {
      if (mayHaveArrived.current && hasCode(error, 'name_taken'))
        return {
          report: `A token named ${name} exists, but its secret did not reach this page. If it is the one that you have just created, revoke it and create it again.`,
        };
      mayHaveArrived.current ||= error instanceof ShiplockError && error.outcomeUnknown;
      throw error;
    }
  };
  return (
    <ActionDialog title="New token" verb="Create the token" act={create} onClose={onClose}>
      <Field label="Name" hint="The audit log shows it for all that the token does.">
        <input name="name" {...REQUIRED} {...PLAIN} maxLength={LIMITS.nameLength} />
      </Field>
      <Field label="Role" hint={`${ROLE_RIGHTS[role]}.`}>
        <select value={role} onChange={(event) => setRole(event.target.value as Role)}>
          {Object.keys(ROLE_RIGHTS).map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      </Field>
      <Field label="Projects" hint="Names or patterns with *, separated by spaces.">
        <input name="projects" {...PLAIN} placeholder="All" />
      </Field>
      <Field label="Environments">
        <input name="environments" {...PLAIN} placeholder="All" />
      </Field>
      <Field label="Teams">
        <input name="teams" {...PLAIN} placeholder="None" />
      </Field>
      {ownPerson ? (
        <p className="muted small">The token will be yours: what it does counts as done by {ownPerson}.</p>
      ) : (
        <Field label="Person" hint="A person's token can approve deployments.">
          <input name="person" {...PLAIN} placeholder="No one" maxLength={LIMITS.labelLength} />
        </Field>
      )}
      <LifetimeField without="Never" days="90" />
    </ActionDialog>
  );
}
