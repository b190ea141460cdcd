import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { hasCode, LIMITS } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Checkbox, Field, ReasonField, REQUIRED } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { PeriodFields, periodOf } from './period-fields.js';

const MATCHES_NAMED = 3;

interface Patterns {
  readonly project: string;
  readonly environment: string;
}

interface Props {
  /** Without one, the dialog asks for patterns. */
  readonly place?: Patterns;
  readonly onClose: () => void;
}

export function FreezeDialog({ place, onClose }: Props): ReactNode {
  const { api, principal } = useSession();
  const [patterns, setPatterns] = useState<Patterns>(
    place ?? {
      project: principal.projects?.[0] ?? '*',
      environment: principal.environments?.[0] ?? 'production',
    },
  );
  const { project, environment } = patterns;

  const freeze = async (fields: Params, key: string): Promise<ActionResult> => {
    const { reason = '', allowRollbacks } = fields;
    // Setting a name again replaces that freeze, so one dialog leaves one freeze.
    await api.setFreeze(`freeze-${key.slice(0, 10)}`, {
      reason,
      project,
      environment,
      allowRollbacks: allowRollbacks !== undefined,
      ...periodOf(fields),
    });
    return 'done';
  };
  const pattern = (name: keyof Patterns): ReactNode => (
    <input
      {...REQUIRED}
      value={patterns[name]}
      onChange={(event) => setPatterns({ ...patterns, [name]: event.target.value })}
      maxLength={name === 'project' ? LIMITS.nameLength : LIMITS.environmentLength}
      autoCapitalize="off"
    />
  );
  return (
    <ActionDialog
      title={place ? `Freeze ${project} in ${environment}` : 'New freeze'}
      verb="Freeze"
      risky
      act={freeze}
      onClose={onClose}
    >
      <p>New requests are refused and waiters stay queued. A running deployment goes on.</p>
      {!place && (
        <>
          <Field label="Projects" hint="A name, or a pattern with *.">
            {pattern('project')}
          </Field>
          <Field label="Environments">{pattern('environment')}</Field>
          {project.trim() && environment.trim() && <Matches project={project} environment={environment} />}
        </>
      )}
      <ReasonField />
      <PeriodFields />
      <Checkbox name="allowRollbacks" label="Let rollbacks pass" />
    </ActionDialog>
  );
}

function Matches({ project, environment }: Patterns): ReactNode {
  const { api } = useSession();
  const { data, error } = useQuery({
    queryKey: ['matches', project, environment],
    queryFn: ({ signal }) => api.listEnvironments({ project, environment, limit: MATCHES_NAMED }, { signal }),
    placeholderData: keepPreviousData,
  });
  if (hasCode(error, 'invalid_request')) return <Notice tone="warning">{error.message}</Notice>;
  if (!data) return null;
  if (data.items.length === 0)
    return (
      <Notice tone="warning">
        No environment matches these patterns. Check their spelling: the freeze would cover only environments
        that are first used later.
      </Notice>
    );
  return (
    <p className="muted small" role="status">
      It covers {data.items.map((each) => `${each.project} in ${each.environment}`).join(', ')}
      {data.next && ' and more'}.
    </p>
  );
}
