import type { ReactNode } from 'react';
import { type Params, setParams } from '../ui/address.js';
import { Field, onSubmit } from '../ui/form.js';
import { PERIODS, type Selection } from './selection.js';

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

export function Filters({ selection }: { selection: Selection }): ReactNode {
  const { project, environment, since, until, days, timeZone } = selection;
  const isFixed = Boolean(since ?? until);
  const apply = (fields: Params): void =>
    setParams(fields.days ? { ...fields, since: undefined, until: undefined } : fields);
  const submit = ({ currentTarget }: { currentTarget: HTMLSelectElement }): void =>
    currentTarget.form?.requestSubmit();
  return (
    <form className="filters" aria-label="Filters" onSubmit={onSubmit(apply)}>
      {/* The keys put the address's values back in the fields when it changes. */}
      <Field label="Project">
        <input
          key={project}
          name="project"
          defaultValue={project}
          placeholder="Name or *"
          autoCapitalize="off"
        />
      </Field>
      <Field label="Environment">
        <input
          key={environment}
          name="environment"
          defaultValue={environment}
          placeholder="Any"
          autoCapitalize="off"
        />
      </Field>
      <Field label="Period">
        <select name="days" value={isFixed ? '' : days} onChange={submit}>
          {isFixed && <option value="">As linked</option>}
          {Object.entries(PERIODS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Weeks in time zone">
        <select name="timeZone" value={timeZone} onChange={submit}>
          {[...new Set([...ZONES, timeZone])].map((zone) => (
            <option key={zone}>{zone}</option>
          ))}
        </select>
      </Field>
      <div className="actions">
        <button>Filter</button>
      </div>
    </form>
  );
}
