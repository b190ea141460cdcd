import type { ReactNode } from 'react';
import { type Kind, LIMITS, type NamedPolicy } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { Checkbox, Field, PLAIN, REQUIRED } from '../ui/form.js';
import { KINDS, locksIn, SOAK_UNITS, soakUnit } from './policy-form.js';

const WHO = 'One name, pattern or team:NAME on each line.';

interface ListProps {
  readonly name: string;
  readonly label: string;
  readonly hint: string;
  /** What an empty list means. */
  readonly without: string;
  readonly entries: readonly string[] | undefined;
}

function ListField({ name, label, hint, without, entries }: ListProps): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <textarea name={name} {...PLAIN} placeholder={without} defaultValue={entries?.join('\n')} />
    </Field>
  );
}

/** `policy` is absent for a new one. Read the fields with `policyFrom`. */
export function PolicyFields({ policy }: { policy?: NamedPolicy }): ReactNode {
  const { projects, environments } = useSession().principal;
  const { kinds, approvals, after } = policy ?? {};
  const unit = soakUnit(after?.soakSeconds);
  return (
    <div className="policy-fields">
      <Field label="Name" hint="Refusals and the audit log show it.">
        <input
          name="name"
          {...REQUIRED}
          {...PLAIN}
          defaultValue={policy?.name}
          readOnly={Boolean(policy)}
          maxLength={LIMITS.nameLength}
        />
      </Field>
      <Field label="Description" hint="Why it exists, or whom to ask. Refusals repeat it.">
        <textarea name="description" defaultValue={policy?.description} maxLength={LIMITS.reasonLength} />
      </Field>
      <Field label="Projects" hint="A name, or a pattern with *.">
        <input
          name="project"
          {...REQUIRED}
          {...PLAIN}
          defaultValue={policy?.project ?? projects?.[0] ?? '*'}
        />
      </Field>
      <Field label="Environments" hint="A name, or a pattern with *.">
        <input
          name="environment"
          {...REQUIRED}
          {...PLAIN}
          defaultValue={policy?.environment ?? environments?.[0] ?? 'production'}
        />
      </Field>
      <fieldset className="line whole" aria-label="Kinds of request">
        {Object.entries(KINDS).map(([kind, label]) => (
          <Checkbox key={kind} name={kind} label={label} isChecked={kinds?.includes(kind as Kind) ?? true} />
        ))}
      </fieldset>

      <h3>People</h3>
      <ListField
        name="deployers"
        label="Who may ask"
        hint={WHO}
        without="Anyone"
        entries={policy?.deployers}
      />
      <ListField
        name="workers"
        label="Who may hold the claim"
        hint={WHO}
        without="Anyone"
        entries={policy?.workers}
      />
      <Field label="Approvals needed" hint="How many different persons must approve.">
        <input
          name="count"
          type="number"
          min={1}
          max={LIMITS.approvalCount}
          placeholder="None"
          defaultValue={approvals?.count}
        />
      </Field>
      <ListField
        name="approvers"
        label="Who may approve"
        hint={WHO}
        without="Any person who may deploy there"
        entries={approvals?.from}
      />

      <h3>Versions and environments</h3>
      <Field label="Must first succeed in" hint="An environment of the same project.">
        <input name="after" {...PLAIN} placeholder="None" defaultValue={after?.environment} />
      </Field>
      <div className="soak">
        <Field label="At least this long ago">
          <input
            name="soak"
            type="number"
            min={0}
            placeholder="0"
            defaultValue={after?.soakSeconds && after.soakSeconds / unit}
          />
        </Field>
        <select name="soakUnit" aria-label="Unit of time" defaultValue={unit}>
          {Object.entries(SOAK_UNITS).map(([label, seconds]) => (
            <option key={label} value={seconds}>
              {label}
            </option>
          ))}
        </select>
      </div>
      <ListField
        name="onlyEnvironments"
        label="Only these names exist"
        hint="One environment or pattern on each line. To catch a misspelt name, cover the environments with *."
        without="Any name"
        entries={policy?.onlyEnvironments}
      />
      <div className="stack tight">
        <Checkbox name="requireSequence" label="Require a sequence" isChecked={policy?.requireSequence} />
        <Checkbox
          name="holdOnAbandon"
          label="Hold if a holder goes silent"
          isChecked={policy?.holdOnAbandon}
        />
        <Checkbox name="holdOnFailure" label="Hold after a failure" isChecked={policy?.holdOnFailure} />
      </div>

      <h3>Locks across projects</h3>
      {(['shared', 'exclusive'] as const).map((mode) => (
        <ListField
          key={mode}
          name={mode}
          label={mode === 'shared' ? 'Shared locks' : 'Exclusive locks'}
          hint="One name on each line."
          without="None"
          entries={policy && locksIn(policy, mode)}
        />
      ))}
    </div>
  );
}
