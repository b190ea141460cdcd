import type { ReactNode } from 'react';
import { LIMITS, type OnConflict } from '../../client/index.js';
import { type Params, setParams, useParams } from '../ui/address.js';
import { Field, onSubmit, TimeField, withInstants } from '../ui/form.js';

export function wholeSeconds(text: string | undefined): number | undefined {
  const seconds = Number(text);
  return Number.isInteger(seconds) && seconds > 0 && seconds <= LIMITS.leaseSeconds ? seconds : undefined;
}

/** What to replay, and under which rules. */
export function Choices({ policies }: { policies: OnConflict[] }): ReactNode {
  const { policy = '', lease, debounce, project, since, until, file, timeZone, dateOrder } = useParams();
  const apply = (fields: Params): void =>
    setParams({ ...withInstants(fields), view: undefined, at: undefined });
  const seconds = (label: string, name: string, value: string | undefined, max: number): ReactNode => (
    <Field label={label}>
      <input
        key={value}
        type="number"
        name={name}
        min={1}
        max={max}
        defaultValue={value}
        placeholder="Unchanged"
      />
    </Field>
  );
  return (
    <form className="filters choices" aria-label="Replay" onSubmit={onSubmit(apply)}>
      <fieldset className="field">
        <legend>Replay with the policy</legend>
        <div className="segments">
          {['', ...policies].map((each) => (
            <button
              key={each}
              type="button"
              aria-pressed={each === policy}
              onClick={() => setParams({ policy: each })}
            >
              {each || 'unchanged'}
            </button>
          ))}
        </div>
      </fieldset>
      {seconds('Lease (s)', 'lease', lease, LIMITS.leaseSeconds)}
      {(policy === 'latest' || policy === 'cancel') &&
        seconds('Debounce (s)', 'debounce', debounce, LIMITS.debounceSeconds)}
      {project && <TimeField label="From" name="since" value={since} />}
      {project && <TimeField label={until ? 'Until' : 'Until (now)'} name="until" value={until} />}
      {file && (
        <>
          <Field label="Its time zone">
            <input name="timeZone" defaultValue={timeZone} placeholder="UTC" />
          </Field>
          <Field label="03/04/2026 is">
            <select name="dateOrder" defaultValue={dateOrder}>
              <option value="">Not known</option>
              <option value="dmy">3 April</option>
              <option value="mdy">March 4</option>
            </select>
          </Field>
        </>
      )}
      <div className="actions">
        <button>Apply</button>
      </div>
    </form>
  );
}
