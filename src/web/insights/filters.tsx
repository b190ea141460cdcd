import type { ReactNode } from 'react';
import { serverTime } from '../live/clock.js';
import { type Params, setParams } from '../ui/address.js';
import { Field, onSubmit } from '../ui/form.js';
import { PERIODS, recentMonths, type Selection } from './selection.js';

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

export function Filters({ selection }: { selection: Selection }): ReactNode {
  const { since, until, month, days, timeZone } = selection;
  // The zone in an address may be no zone at all, which the server then says.
  const months = recentMonths(serverTime(), ZONES.includes(timeZone) ? timeZone : 'UTC');
  const isFixed = Boolean(since ?? until ?? (month && !months.some(([name]) => name === month)));
  const apply = ({ period, ...fields }: Params): void => {
    const chosen = period && {
      since: undefined,
      until: undefined,
      days: undefined,
      month: undefined,
      [period in PERIODS ? 'days' : 'month']: period,
    };
    setParams({ ...fields, ...chosen });
  };
  const submit = ({ currentTarget }: { currentTarget: HTMLSelectElement }): void =>
    currentTarget.form?.requestSubmit();
  // The key puts the address's value back in the field when it changes.
  const pattern = (name: 'project' | 'environment', placeholder: string): ReactNode => (
    <input
      key={selection[name]}
      name={name}
      defaultValue={selection[name]}
      placeholder={placeholder}
      autoCapitalize="off"
    />
  );
  return (
    <form className="filters" aria-label="Filters" onSubmit={onSubmit(apply)}>
      <Field label="Project">{pattern('project', 'Name or *')}</Field>
      <Field label="Environment">{pattern('environment', 'Any')}</Field>
      <Field label="Period">
        <select name="period" value={isFixed ? '' : (month ?? days)} onChange={submit}>
          {isFixed && <option value="">As linked</option>}
          {[...Object.entries(PERIODS), ...months].map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Time zone">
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
