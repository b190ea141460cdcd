import type { ReactNode, SubmitEvent } from 'react';
import { LIMITS } from '../../client/index.js';
import type { Params } from './address.js';

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <p className="muted small">{hint}</p>}
    </div>
  );
}

/** For a field that must hold more than spaces. */
export const REQUIRED = {
  required: true,
  pattern: '.*\\S.*',
  title: 'Spaces alone are not enough.',
} as const;

/** For a name, which the browser must neither complete nor correct. */
export const PLAIN = { autoComplete: 'off', autoCapitalize: 'off', spellCheck: false } as const;

export function ReasonField(): ReactNode {
  return (
    <Field label="Reason" hint="It goes in the audit log.">
      <input name="reason" {...REQUIRED} maxLength={LIMITS.reasonLength} autoComplete="off" />
    </Field>
  );
}

export function Checkbox({
  name,
  label,
  isChecked,
}: {
  name: string;
  label: string;
  isChecked?: boolean;
}): ReactNode {
  return (
    <label className="line">
      <input type="checkbox" name={name} defaultChecked={isChecked} /> {label}
    </label>
  );
}

/** Whether a field differs from what it was given. */
export function hasEdits(form: HTMLFormElement): boolean {
  const untouched = form.cloneNode(true) as HTMLFormElement;
  untouched.reset();
  return JSON.stringify([...new FormData(form)]) !== JSON.stringify([...new FormData(untouched)]);
}

/** Gives `handle` the form's fields, trimmed, with undefined for the empty ones. */
export function onSubmit(handle: (fields: Params) => void): (event: SubmitEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)] as [string, string][];
    handle(Object.fromEntries(fields.map(([name, value]) => [name, value.trim() || undefined])));
  };
}

/** An instant, entered in the browser's time zone. Read it with `withInstants`. */
export function TimeField({
  label,
  name,
  value,
  required,
}: {
  label: string;
  name: string;
  value?: string;
  required?: boolean;
}): ReactNode {
  const date = new Date(value ?? NaN);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON() as string | null;
  return (
    <Field label={label}>
      <input
        type="datetime-local"
        step={1}
        max="9999-12-31T00:00"
        name={name}
        required={required}
        defaultValue={local?.slice(0, 19)}
      />
    </Field>
  );
}

/** A form's fields, with `since` and `until` as the API takes them. */
export function withInstants(fields: Params): Params {
  const [since, until] = [fields.since, fields.until].map((local) => local && new Date(local).toISOString());
  return { ...fields, since, until };
}
