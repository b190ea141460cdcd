import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { type Params, setParams, useParams } from '../ui/address.js';
import { Field, onSubmit, TimeField, withInstants } from '../ui/form.js';
import { EVENTS } from './event-words.js';

export function Filters(): ReactNode {
  const { cursor, explain, ...params } = useParams();
  const apply = (fields: Params): void =>
    setParams({
      ...withInstants(fields),
      cursor: undefined,
    });
  const text = (label: string, name: string, placeholder: string): ReactNode => (
    <Field label={label}>
      <input name={name} defaultValue={params[name]} placeholder={placeholder} autoCapitalize="off" />
    </Field>
  );
  return (
    // The key puts the address's values back in the fields when it changes.
    <form key={JSON.stringify(params)} className="filters" aria-label="Filters" onSubmit={onSubmit(apply)}>
      {text('Project', 'project', 'Name or pattern')}
      {text('Environment', 'environment', 'Any')}
      <Field label="Event">
        <select name="type" defaultValue={params.type}>
          <option value="">All but heartbeats</option>
          {Object.entries(EVENTS).map(([type, [label]]) => (
            <option key={type} value={type}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      {text('Actor', 'actor', 'Anyone')}
      {text('Request id', 'requestId', 'req_…')}
      <TimeField label="From" name="since" value={params.since} />
      <TimeField label="Until" name="until" value={params.until} />
      <div className="actions">
        <button>Filter</button>
        {Object.keys(params).length > 0 && <Link href="/audit">Clear</Link>}
      </div>
    </form>
  );
}
