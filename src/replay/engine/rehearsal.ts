import { LIMITS, shorten } from '../../contract/index.js';
import type { Incident, IncidentRequest } from '../incident.js';
import { withoutClockSteps } from './without-clock-steps.js';

/**
 * The part of an incident that can be sent to a real server without touching anything real: plain publishes by
 * callers, with no slug, override or hold, into environments that start out empty.
 */
export function asRehearsal(recorded: Incident): Incident {
  const incident = withoutClockSteps(recorded);
  const { recording } = incident;
  const label = (text?: string): string | undefined => text && shorten(text, LIMITS.labelLength);
  const requests = incident.requests.map(({ carriedOver, ...entry }): IncidentRequest => {
    const { kind, onConflict, leaseSeconds, sequence, counter } = entry.request;
    const { debounceSeconds, maxRunSeconds, version, actor } = entry.request;
    const choices = { kind, onConflict, leaseSeconds, sequence, counter, debounceSeconds, maxRunSeconds };
    const request = { ...choices, runBy: 'caller', version: label(version), actor: label(actor) } as const;
    if (!carriedOver || !recording) return { ...entry, request };
    // What was open at the start is asked for then, and has only the rest of its run to go.
    const { observed } = entry;
    const startedAt = observed.startedAt && Math.max(observed.startedAt, recording.since);
    return { ...entry, at: recording.since, request, observed: { ...observed, startedAt } };
  });
  const leftOut =
    "Freezes, policies, recoveries, slugs, overrides and operators' commands are left out, and a rollback is sent as a publish.";
  const assumptions = recording ? [...incident.assumptions, leftOut] : incident.assumptions;
  return { ...incident, requests, assumptions, recording: undefined };
}
