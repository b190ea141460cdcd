import type { ChangeEvent, ReactNode } from 'react';
import { LIMITS } from '../../client/index.js';
import { type Params, setParams, useParams } from '../ui/address.js';
import { Field, TimeField } from '../ui/form.js';
import { POLICIES, readOptionsOf, takesDebounce, whatIfOf } from './settings.js';

/** What the address says of a replay's lanes means nothing once the input is read otherwise. */
const NO_VIEW = { view: undefined, at: undefined, lane: undefined, request: undefined };

function valuesOf(form: HTMLFormElement): Params {
  const controls = form.querySelectorAll<HTMLInputElement | HTMLSelectElement>('input, select');
  return Object.fromEntries(
    [...controls].flatMap((control) => {
      const value = control.value.trim() || undefined;
      if (!(control instanceof HTMLInputElement) || control.type !== 'datetime-local')
        return [[control.name, value]];
      // The field shows whole seconds, so a time that was left alone is kept as the address has it.
      const time = new Date(control.value).getTime();
      return time === new Date(control.defaultValue).getTime()
        ? []
        : [[control.name, value && new Date(time).toISOString()]];
    }),
  );
}

/**
 * What to replay, and under which rules. Any button or list applies the whole form, with what has been typed so far.
 * @param children More controls of the same form.
 */
export function Choices({ children }: { children: ReactNode }): ReactNode {
  const params = useParams();
  const { project, since, until } = params;
  const { onConflict = '', leaseSeconds, debounceSeconds } = whatIfOf(params);

  function apply(form: HTMLFormElement | null, policy: string = onConflict): void {
    if (!form?.reportValidity()) return;
    const changes: Params = { ...valuesOf(form), policy };
    if (!takesDebounce(policy)) changes.debounce = undefined;
    const isSameInput =
      JSON.stringify(readOptionsOf({ ...params, ...changes })) === JSON.stringify(readOptionsOf(params));
    const isSameWindow = !('since' in changes || 'until' in changes);
    setParams(isSameInput && isSameWindow ? changes : { ...changes, ...NO_VIEW });
  }
  const seconds = (
    label: string,
    name: string,
    value: number | undefined,
    min: number,
    max: number,
  ): ReactNode => (
    <Field label={label}>
      <input
        key={value}
        type="number"
        name={name}
        min={min}
        max={max}
        defaultValue={value}
        placeholder="Unchanged"
      />
    </Field>
  );

  return (
    <form
      className="stack"
      aria-label="Replay"
      onSubmit={(event) => {
        event.preventDefault();
        apply(event.currentTarget);
      }}
      onChange={({ target }: ChangeEvent) => target instanceof HTMLSelectElement && apply(target.form)}
    >
      <div className="filters choices">
        <fieldset className="field">
          <legend>Replay with the policy</legend>
          <div className="segments">
            {['', ...POLICIES].map((each) => (
              <button
                key={each}
                type="button"
                aria-pressed={each === onConflict}
                onClick={({ currentTarget }) => apply(currentTarget.form, each)}
              >
                {each || 'unchanged'}
              </button>
            ))}
          </div>
        </fieldset>
        {seconds('Lease (s)', 'lease', leaseSeconds, 1, LIMITS.leaseSeconds)}
        {takesDebounce(onConflict) &&
          seconds('Debounce (s)', 'debounce', debounceSeconds, 0, LIMITS.debounceSeconds)}
        {project && <TimeField label="From" name="since" value={since} />}
        {project && <TimeField label="Until" name="until" value={until} />}
        <div className="actions">
          <button>Apply</button>
        </div>
      </div>
      {children}
    </form>
  );
}
