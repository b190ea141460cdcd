import type { ReactNode } from 'react';
import type { Environment } from '../../client/index.js';
import { useSession } from '../session/session.js';
import type { Params } from '../ui/address.js';
import { ActionDialog } from '../ui/dialog.js';
import { Field, ReasonField } from '../ui/form.js';
import { Notice, Pending } from '../ui/notice.js';
import { subject, TIME_FORMATS } from '../ui/words.js';
import { OverrideField } from './override-field.js';
import { useProjectQuery } from './project-query.js';
import { FROM_DASHBOARD } from './publish-dialog.js';

interface Props {
  readonly environment: Environment;
  readonly follow: (id: string) => void;
  readonly onClose: () => void;
}

export function RollbackDialog({
  environment: { project, environment, live, freezes },
  follow,
  onClose,
}: Props): ReactNode {
  const { api } = useSession();
  const successes = useProjectQuery(project, ['successes', environment], (_, options) =>
    api.listDeployments({ project, environment, status: ['succeeded'] }, options),
  );
  const targets = successes.data?.items.filter(({ id, kind }) => kind === 'deploy' && id !== live?.id) ?? [];

  const rollBack = async ({ to, reason, override }: Params): Promise<void> => {
    // Metadata that is given replaces the target's, which its deploy may need.
    const metadata = { ...targets.find(({ id }) => id === to)?.metadata, rollbackReason: reason };
    const body = { ...FROM_DASHBOARD, to, metadata, override, slug: live?.slug ?? undefined };
    follow((await api.rollback(project, environment, body)).deployment.id);
  };

  return (
    <ActionDialog
      title={`Roll back ${project} in ${environment}`}
      verb="Roll back"
      risky
      disabled={targets.length === 0}
      act={rollBack}
      onClose={onClose}
    >
      <p>
        An earlier version is deployed again, ahead of the queue, in place of{' '}
        <code>{live && subject(live)}</code>.
      </p>
      <Pending query={successes} />
      {successes.data && targets.length === 0 && (
        <Notice tone="neutral">No earlier deploy succeeded here.</Notice>
      )}
      {targets.length > 0 && (
        <Field label="Roll back to">
          <select name="to">
            {targets.map(({ id, version, requestedAt }) => (
              <option key={id} value={id}>
                {version || id} ({TIME_FORMATS.minute.format(Date.parse(requestedAt))})
              </option>
            ))}
          </select>
        </Field>
      )}
      <ReasonField />
      <OverrideField freeze={freezes[0]} />
    </ActionDialog>
  );
}
