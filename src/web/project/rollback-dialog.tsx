import { type ReactNode, useState } from 'react';
import { type Deployment, type Environment, type RollbackTarget } from '../../client/index.js';
import { who } from '../../wording/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Checkbox, Field, ReasonField } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { LiveVersion } from '../ui/standing.js';
import { subject, TIME_FORMATS, versionOf } from '../ui/words.js';
import { OverrideField } from './override-field.js';
import { useEnvironment, useProjectQuery } from './project-query.js';
import { FROM_DASHBOARD } from './publish-dialog.js';
import { WorkersNotice } from './workers-notice.js';

const MOST_SUCCESSES = 100;

interface Props {
  readonly environment: Environment;
  readonly follow: (id: string) => void;
  readonly onClose: () => void;
}

/** The newest success of each version that is neither live nor among `suggested`. */
function otherVersions(
  successes: Deployment[],
  suggested: RollbackTarget[],
  { live }: Environment,
): Deployment[] {
  const nameOf = ({ id, version, rollbackTo }: RollbackTarget & Partial<Deployment>): string =>
    version ?? rollbackTo ?? id;
  const listed = new Set([...suggested, ...(live ? [live] : [])].map(nameOf));
  return successes.filter((success) => !listed.has(nameOf(success)) && listed.add(nameOf(success)));
}

export function RollbackDialog({ environment: opened, follow, onClose }: Props): ReactNode {
  const { api } = useSession();
  const { project, environment: name } = opened;
  const environment = useEnvironment(project, name).data ?? opened;
  const { rollbackTarget, rollbackChoices, current, queue, freezes, workers } = environment;
  const successes = useProjectQuery(project, {
    key: ['successes', name],
    read: (_, options) =>
      api.listDeployments(
        { project, environment: name, status: ['succeeded'], kind: 'deploy', limit: MOST_SUCCESSES },
        options,
      ),
  });
  const suggested = rollbackTarget ? [rollbackTarget] : rollbackChoices;
  const others = otherVersions(successes.data?.items ?? [], suggested, environment);
  const underWay = [current, ...queue].find((each) => each?.rollbackTo);

  // A choice holds only for the state in which it was made. It never moves to another version by itself.
  const stateOf = ({ rollbackTarget, live }: Environment): string => `${rollbackTarget?.id} ${live?.id}`;
  const [choice, setChoice] = useState({ id: opened.rollbackTarget?.id ?? '', madeIn: stateOf(opened) });
  const hasChanged = choice.madeIn !== stateOf(environment);

  const rollBack = async (fields: Params, idempotencyKey: string): Promise<ActionResult> => {
    const { to, reason, override, stopHolder } = fields;
    const body = {
      ...FROM_DASHBOARD,
      to,
      reason,
      override,
      onConflict: stopHolder ? 'cancel' : 'queue',
    } as const;
    follow((await api.rollback(project, name, body, { idempotencyKey })).deployment.id);
    return 'done';
  };

  const hasTargets = suggested.length + others.length > 0;
  return (
    <ActionDialog
      title={`Roll back ${project} in ${name}`}
      verb="Roll back"
      risky
      disabled={!hasTargets}
      act={rollBack}
      onClose={onClose}
    >
      <p>An earlier version is deployed again, ahead of the queue. Deploys that are waiting are dropped.</p>
      <div className="line">
        <span className="muted">Last deployed:</span> <LiveVersion environment={environment} />
      </div>
      {underWay ? (
        <Notice tone="warning">
          {who(underWay)} has already asked for a <code>{subject(underWay)}</code>, which has not ended.
        </Notice>
      ) : (
        rollbackChoices.length > 0 && (
          <Notice tone="neutral">
            {current ? (
              <>
                <code>{subject(current)}</code> is running
              </>
            ) : (
              'History may have been lost'
            )}
            , so Shiplock cannot tell which version is the bad one. Choose where to go back to.
          </Notice>
        )
      )}
      {hasChanged && (
        <Notice tone="warning">The environment has changed since you opened this. Choose again.</Notice>
      )}
      {successes.data && !hasTargets && <Notice tone="neutral">No earlier version succeeded here.</Notice>}
      {hasTargets && (
        <Field label="Roll back to">
          <select
            name="to"
            required
            value={hasChanged ? '' : choice.id}
            onChange={(event) => setChoice({ id: event.target.value, madeIn: stateOf(environment) })}
          >
            <option value="">Choose a version</option>
            {suggested.map((target) => (
              <option key={target.id} value={target.id}>
                {versionOf(target)}
                {rollbackTarget && ' (the last good version)'}
              </option>
            ))}
            {others.length > 0 && (
              <optgroup label="Other versions that succeeded">
                {others.map((success) => (
                  <option key={success.id} value={success.id}>
                    {versionOf(success)} ({TIME_FORMATS.minute.format(Date.parse(success.requestedAt))})
                  </option>
                ))}
              </optgroup>
            )}
          </select>
        </Field>
      )}
      {current?.kind === 'deploy' && !current.rollbackTo && (
        <Checkbox name="stopHolder" label={`Ask ${subject(current)} to stop, rather than wait for it`} />
      )}
      <ReasonField />
      <OverrideField freezes={freezes.filter((freeze) => !freeze.allowRollbacks)} where={environment} />
      <WorkersNotice project={project} workers={workers} />
    </ActionDialog>
  );
}
