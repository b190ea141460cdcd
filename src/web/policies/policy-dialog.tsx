import { type ReactNode, useEffect, useRef, useState } from 'react';
import {
  hasCode,
  type NamedPolicy,
  type Policy,
  type PolicyChange,
  ShiplockError,
} from '../../client/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Notice, Pending } from '../ui/notice.js';
import { PolicyDifference, Rules } from './policy-facts.js';
import { PolicyFields } from './policy-fields.js';
import { policyFrom } from './policy-form.js';
import { Trial, useTrial } from './trial.js';

const PERIODS_IN_DAYS = [7, 30, 90];

/** The server's dry run. Saving passes its fingerprint, so only this very difference can be applied. */
interface Preview {
  readonly change: PolicyChange & { readonly after: NamedPolicy };
  readonly fingerprint: string;
  readonly isRepeated: boolean;
}

const invalid = (message: string): ShiplockError => new ShiplockError('invalid_request', message);

/** First the form, then its difference and its trial. `policy` is absent for a new one. */
export function PolicyDialog({ policy, onClose }: { policy?: Policy; onClose: () => void }): ReactNode {
  const { api } = useSession();
  const [preview, setPreview] = useState<Preview>();
  const [days, setDays] = useState(30);
  const trial = useTrial(preview?.change.after, days);
  const form = useRef<HTMLDivElement>(null);
  const summary = useRef<HTMLDivElement>(null);
  useEffect(() => {
    (summary.current ?? form.current?.querySelector('input'))?.focus();
    form.current?.closest('dialog')?.scrollTo(0, 0);
  }, [preview]);

  const review = async (wanted: NamedPolicy, isRepeated = false): Promise<ActionResult> => {
    const { changes, fingerprint } = await api
      .applyPolicies({ policies: [wanted], dryRun: true })
      .catch((error: unknown) => {
        // The server names the field's place in a list of policies, and this form has only one.
        throw hasCode(error, 'invalid_request')
          ? invalid(error.message.replaceAll('policies.0.', ''))
          : error;
      });
    const [change] = changes;
    if (!policy && (!change || change.before))
      throw invalid(`A policy named ${wanted.name} exists. Choose another name, or edit that one.`);
    if (!change?.after) throw invalid('The stored policy is already like this, so there is nothing to save.');
    setPreview({ change: { ...change, after: change.after }, fingerprint, isRepeated });
    return 'retry';
  };
  const save = async ({ change, fingerprint }: Preview): Promise<ActionResult> => {
    try {
      await api.applyPolicies({ policies: [change.after], ifUnchanged: fingerprint });
      return 'done';
    } catch (error) {
      if (hasCode(error, 'policies_changed')) return review(change.after, true);
      throw error;
    }
  };

  return (
    <ActionDialog
      title={policy ? `Edit the policy ${policy.name}` : 'New policy'}
      verb={preview ? 'Save the policy' : 'Review'}
      disabled={preview && trial.isPending}
      act={(fields: Params) => (preview ? save(preview) : review(policyFrom(fields)))}
      onBack={preview && (() => setPreview(undefined))}
      onClose={onClose}
      warning={preview && <ChangedMeanwhile opened={policy} preview={preview} />}
    >
      <div ref={form} className="wide" hidden={preview !== undefined}>
        <PolicyFields policy={policy} />
      </div>
      {preview && (
        <div ref={summary} tabIndex={-1} className="stack tight followed">
          <PolicyDifference change={preview.change} />
          <h3>Its rules</h3>
          <Rules policy={preview.change.after} />
          <div className="line trial-heading">
            <h3 className="grow">Tried on your history</h3>
            <select aria-label="Period" value={days} onChange={({ target }) => setDays(Number(target.value))}>
              {PERIODS_IN_DAYS.map((period) => (
                <option key={period} value={period}>
                  The last {period} days
                </option>
              ))}
            </select>
          </div>
          <Pending query={trial} />
          {trial.data && <Trial trial={trial.data} />}
        </div>
      )}
    </ActionDialog>
  );
}

function ChangedMeanwhile({ opened, preview }: { opened?: Policy; preview: Preview }): ReactNode {
  const { before } = preview.change;
  if (opened && opened.revision !== before?.revision)
    return (
      <Notice tone="warning">
        {before
          ? `${before.by} has changed this policy since you opened it. Saving replaces their change, as the difference shows.`
          : 'This policy has been removed since you opened it. Saving creates it again.'}
      </Notice>
    );
  return (
    preview.isRepeated && (
      <Notice tone="warning">
        Another policy changed meanwhile, so nothing was saved. Check the difference, and save again.
      </Notice>
    )
  );
}
