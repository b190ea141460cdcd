import { COVERING_TYPES } from '../../projections/audit/view.js';
import {
  type AnyEvent,
  emptyEnvironment,
  type EnvironmentState,
  evolveEnvironment,
  isEnvironmentEvent,
  isoTime,
  steadyTime,
} from '../../src/domain/index.js';
import { writeIncidentFile } from '../../src/replay/export/incident-file.js';
import { mergeByTime } from '../../src/replay/export/merge-events.js';
import { NO_RESTRICTIONS, restrictionsAfter } from '../../src/replay/freezes.js';
import { FREEZE_LAG_MS, type RestrictionEvent } from '../../src/replay/incident.js';

/** The incident file of a project, from a log in memory. `choice` picks the decision with which it starts. */
export async function exportOf(project: string, log: readonly AnyEvent[], until: number, choice = 0) {
  const own = log.filter(isEnvironmentEvent).filter((event) => event.project === project);
  const chosen = own[choice % own.length] ?? { at: isoTime(until) };
  const earlier = own.slice(
    0,
    Math.max(
      0,
      own.findIndex(({ at }) => at === chosen.at),
    ),
  );
  const environments = new Map<string, EnvironmentState>();
  for (const [revision, event] of earlier.entries()) {
    const before = environments.get(event.environment) ?? emptyEnvironment(project, event.environment);
    environments.set(event.environment, evolveEnvironment(before, event, revision).environment);
  }

  const isRestrictionEvent = (event: AnyEvent): event is RestrictionEvent =>
    COVERING_TYPES.some((type) => type === event.type);
  const changes = log.filter(isRestrictionEvent);
  const settled = changes.filter((event) => steadyTime(event) < steadyTime(chosen) - FREEZE_LAG_MS);
  const header = {
    ...{ project, since: chosen.at, until: isoTime(until), environments: environments.values() },
    ...settled.reduce(restrictionsAfter, NO_RESTRICTIONS),
  };
  const page = own.slice(earlier.length).map((event) => ({ event }));
  let text = '';
  for await (const piece of writeIncidentFile(
    header,
    mergeByTime([page], changes.slice(settled.length).values()),
  ))
    text += piece;
  return text;
}
