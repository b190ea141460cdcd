import type { ReactNode, Ref } from 'react';
import { Link } from 'wouter';
import type { AuditQuery, EventType } from '../../client/index.js';
import { type Params, setParams, useParams } from '../ui/address.js';
import { Field, onSubmit, TimeField, withInstants } from '../ui/form.js';
import { Time } from '../ui/time.js';
import { EVENTS } from './event-words.js';

const ALL_EVENTS = 'All but heartbeats';

/** The filters that the address holds. */
export function useFilters(): AuditQuery {
  const { project, environment, type, by, actor, principal, requestId, since, until } = useParams();
  const types = type ? [type as EventType] : undefined;
  return { project, environment, type: types, by, actor, principal, requestId, since, until };
}

export function describeFilters(filters: AuditQuery): Record<string, ReactNode> {
  const { project, environment, type, by, actor, principal, requestId, since, until } = filters;
  return {
    Project: project ?? 'Any',
    Environment: environment ?? 'Any',
    Event: type?.join(', ') ?? ALL_EVENTS,
    'Actor or token': by,
    Actor: actor,
    Token: principal,
    'Request id': requestId,
    From: since ? <Time at={since} /> : 'The start of the log',
    Until: until && <Time at={until} />,
  };
}

export function Filters({ ref }: { ref: Ref<HTMLFormElement> }): ReactNode {
  const { cursor, explain, ...params } = useParams();
  const apply = (fields: Params): void => setParams({ ...withInstants(fields), cursor: undefined });
  const text = (label: string, name: string, placeholder: string): ReactNode => (
    <Field label={label}>
      <input name={name} defaultValue={params[name]} placeholder={placeholder} autoCapitalize="off" />
    </Field>
  );
  return (
    // The key puts the address's values back in the fields when it changes.
    <form
      ref={ref}
      key={JSON.stringify(params)}
      className="filters"
      aria-label="Filters"
      onSubmit={onSubmit(apply)}
    >
      {text('Project', 'project', 'Name or *')}
      {text('Environment', 'environment', 'Any')}
      <Field label="Event">
        <select name="type" defaultValue={params.type}>
          <option value="">{ALL_EVENTS}</option>
          {Object.entries(EVENTS).map(([type, [label]]) => (
            <option key={type} value={type}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      {text('Actor or token', 'by', 'Anyone')}
      {params.actor && text('Actor only', 'actor', '')}
      {params.principal && text('Token only', 'principal', '')}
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
