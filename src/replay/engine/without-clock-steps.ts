import { type DeploymentState, isoTime } from '../../domain/index.js';
import type { Incident, IncidentEvent } from '../incident.js';
import { observe } from './observe.js';

/** The incident with its requests and its span in steady time, in which durations and the order of requests are true. */
export function withoutClockSteps(incident: Incident): Incident {
  const { recording } = incident;
  if (!recording?.events.some((event) => event.clockShiftMs)) return incident;
  const { events, environments, since, until } = recording;
  const [firstShift = 0, lastShift = 0] = [events[0]?.clockShiftMs, events.at(-1)?.clockShiftMs];
  const steady = (deployment: DeploymentState): DeploymentState => steadyDeployment(deployment, firstShift);
  const { requests } = observe({
    ...recording,
    environments: environments.map(({ holder, queue, ...rest }) => ({
      ...rest,
      holder: holder && steady(holder),
      queue: queue.map(steady),
    })),
    events: events.map(steadyEvent),
  });
  return {
    ...incident,
    requests,
    recording: { ...recording, since: since - firstShift, until: until - lastShift },
  };
}

const earlier = (time: string, ms: number): string => isoTime(Date.parse(time) - ms);

function steadyEvent({ clockShiftMs = 0, ...event }: IncidentEvent): IncidentEvent {
  const arrival = 'arrivedAt' in event.data && { arrivedAt: earlier(event.data.arrivedAt, clockShiftMs) };
  return {
    ...event,
    at: earlier(event.at, clockShiftMs),
    data: { ...event.data, ...arrival },
  } as IncidentEvent;
}

function steadyDeployment(deployment: DeploymentState, shiftMs: number): DeploymentState {
  const { requestedAt, claimedAt, startedAt, internal } = deployment;
  return {
    ...deployment,
    requestedAt: earlier(requestedAt, shiftMs),
    claimedAt: claimedAt && earlier(claimedAt, shiftMs),
    startedAt: startedAt && earlier(startedAt, internal.shifts?.startedAt ?? 0),
  };
}
