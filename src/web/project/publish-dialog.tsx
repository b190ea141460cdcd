import { type ReactNode, useState } from 'react';
import { type Environment, hasCode, LIMITS, type OnConflict, ShiplockError } from '../../client/index.js';
import { DeployRules } from '../policies/policy-facts.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Field, REQUIRED } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import type { Joined } from './actions.js';
import { OverrideField } from './override-field.js';
import { WorkersNotice } from './workers-notice.js';

/** A browser tab is no place to hold a claim, so the dashboard leaves the work to an orchestrator. */
export const FROM_DASHBOARD = { runBy: 'orchestrator', source: 'dashboard' } as const;

const POLICIES: Record<OnConflict, string> = {
  reject: 'Follow it, and start nothing',
  queue: 'Wait in the queue',
  latest: 'Wait, replacing earlier requests like this',
  cancel: 'Ask it to stop, then deploy',
};

interface Props {
  readonly project: string;
  /** Absent for a new one. */
  readonly environment?: Environment;
  /** A version that lost before, and is now to be queued. */
  readonly version?: string;
  readonly follow: (id: string, joined?: Joined) => void;
  readonly onClose: () => void;
}

export function PublishDialog({ project, environment, version: lost, follow, onClose }: Props): ReactNode {
  const { api } = useSession();
  const [takenSlug, setTakenSlug] = useState<string>();
  const [freezes, setFreezes] = useState(environment?.freezes ?? []);

  const publish = async (fields: Params, idempotencyKey: string): Promise<ActionResult> => {
    const { name = environment?.environment ?? '', onConflict, version, slug, override } = fields;
    setTakenSlug(undefined);
    try {
      const body = { ...FROM_DASHBOARD, version, slug, override, onConflict: onConflict as OnConflict };
      const result = await api.publish(project, name, body, { idempotencyKey });
      // Whoever has a lock is in another environment, so there is nothing here to follow.
      if (result.inProgress && result.lock) throw new ShiplockError('publish_in_progress', result.detail);
      const deploymentId = result.deployment.id;
      follow(
        deploymentId,
        result.inProgress ? { deploymentId, sameVersion: result.sameVersion, version } : undefined,
      );
      return 'done';
    } catch (error) {
      const freeze = hasCode(error, 'environment_frozen') && error.problem?.freeze;
      if (hasCode(error, 'slug_taken')) setTakenSlug(slug);
      else if (freeze && freezes.length === 0) setFreezes([freeze]);
      else throw error;
      return 'retry';
    }
  };

  return (
    <ActionDialog
      title={`Publish ${project}${environment ? ` to ${environment.environment}` : ''}`}
      verb="Publish"
      act={publish}
      onClose={onClose}
    >
      {!environment && (
        <Field label="Environment">
          <input
            name="name"
            {...REQUIRED}
            placeholder="staging"
            maxLength={LIMITS.environmentLength}
            autoCapitalize="off"
          />
        </Field>
      )}
      <Field label="Version" hint="Optional: a tag or commit, passed to the orchestrator.">
        <input
          name="version"
          defaultValue={lost}
          maxLength={LIMITS.labelLength}
          autoCapitalize="off"
          autoComplete="off"
        />
      </Field>
      <Field label="Link name" hint="Optional: a slug that is unique across projects.">
        <input
          name="slug"
          defaultValue={environment?.live?.slug ?? ''}
          aria-invalid={takenSlug !== undefined}
          maxLength={LIMITS.nameLength}
          autoCapitalize="off"
          autoComplete="off"
        />
      </Field>
      {takenSlug && (
        <Notice tone="warning">
          Another project has the link name <code>{takenSlug}</code>. Choose a different one.
        </Notice>
      )}
      <Field label="If another deployment is running">
        <select name="onConflict" defaultValue={lost === undefined ? 'reject' : 'queue'}>
          {Object.entries(POLICIES).map(([policy, words]) => (
            <option key={policy} value={policy}>
              {words}
            </option>
          ))}
        </select>
      </Field>
      {environment && <DeployRules where={environment} />}
      <OverrideField freezes={freezes} where={environment} />
      <WorkersNotice project={project} workers={environment?.workers ?? null} />
    </ActionDialog>
  );
}
