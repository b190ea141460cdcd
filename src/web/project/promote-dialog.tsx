import { type ReactNode, useRef, useState } from 'react';
import { stringify } from 'safe-stable-stringify';
import { type Deployment, type Environment, hasCode, ShiplockError } from '../../client/index.js';
import { who } from '../../wording/index.js';
import { VersionChange } from '../approvals/request-facts.js';
import { DeployRules } from '../policies/policy-facts.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Notice } from '../ui/notice.js';
import { subject, versionOf } from '../ui/words.js';
import { OverrideField } from './override-field.js';
import { useEnvironment } from './project-query.js';
import { FROM_DASHBOARD } from './publish-dialog.js';
import { WorkersNotice } from './workers-notice.js';

interface Props {
  /** What was live in the other environment when the dialog opened. */
  readonly source: Deployment;
  readonly target: Environment;
  readonly follow: (id: string) => void;
  readonly onClose: () => void;
}

const contentOf = ({ version, metadata }: Deployment): string | undefined => stringify({ version, metadata });

/** How the other environment differs from what the dialog shows, if it does. */
function changeIn({ environment, live, liveUncertain }: Environment, shown: Deployment): string | undefined {
  const changed = `${environment} has changed since you opened this:`;
  if (liveUncertain) return `${changed} what is live there is uncertain.`;
  if (!live) return `${changed} nothing is live there.`;
  if (contentOf(live) === contentOf(shown)) return undefined;
  return `${changed} ${versionOf(live)} is live there${live.version === shown.version ? ' with other metadata' : ''}.`;
}

export function PromoteDialog({ source, target: opened, follow, onClose }: Props): ReactNode {
  const { api } = useSession();
  const { project, environment: from } = source;
  const target = useEnvironment(project, opened.environment).data ?? opened;
  const origin = useEnvironment(project, from).data;
  const change = origin && changeIn(origin, source);
  const mayHaveArrived = useRef(false);
  // The dialog's own request must not show up in it as another's.
  const [hasSent, setHasSent] = useState(false);
  const ahead = [target.current ?? [], target.queue].flat().filter(({ kind }) => kind === 'deploy');
  const other = ahead.find(({ version }) => version === source.version) ?? ahead.at(-1);

  const checkSource = async (): Promise<ActionResult | undefined> => {
    const found = changeIn(await api.getEnvironment(project, from), source);
    return found === undefined ? undefined : { report: `Nothing was promoted. ${found}` };
  };
  const promote = async ({ override }: Params, idempotencyKey: string): Promise<ActionResult> => {
    // The server holds the request to its `version`. The same version may have gone out again with other metadata.
    const refusal = mayHaveArrived.current ? undefined : await checkSource();
    if (refusal) return refusal;
    const version = source.version ?? undefined;
    const body = { ...FROM_DASHBOARD, from, version, override, onConflict: 'queue' } as const;
    setHasSent(true);
    try {
      const { deployment } = await api.publish(project, target.environment, body, { idempotencyKey });
      follow(deployment.id);
      if (contentOf(deployment) === contentOf(source)) return 'done';
      return {
        report: `${from} changed just as you promoted, so the request has other metadata than you saw. Check the deployment, and cancel it if that is wrong.`,
      };
    } catch (error) {
      mayHaveArrived.current ||= error instanceof ShiplockError && error.outcomeUnknown;
      setHasSent(mayHaveArrived.current);
      const report = hasCode(error, 'invalid_request') && (await checkSource());
      if (report) return report;
      throw error;
    }
  };

  return (
    <ActionDialog
      title={`Promote ${versionOf(source)} from ${from} to ${target.environment}`}
      verb="Promote"
      disabled={change !== undefined}
      act={promote}
      onClose={onClose}
      warning={change && <Notice tone="warning">{change} Go back to see what can be promoted.</Notice>}
    >
      <div className="wide stack tight">
        <VersionChange {...target} requested={source} />
      </div>
      {other && !hasSent && (
        <Notice tone="warning">
          {who(other)} has already asked for <code>{subject(other)}</code> there, which has not ended.
        </Notice>
      )}
      <DeployRules where={target} />
      <OverrideField freezes={target.freezes} where={target} />
      <WorkersNotice project={project} workers={target.workers} />
    </ActionDialog>
  );
}
