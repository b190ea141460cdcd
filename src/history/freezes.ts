import type { ActiveFreeze, Explanation, Freeze } from '../contract/index.js';
import {
  activeFreezes,
  EMPTY_CONTROL,
  emptyEnvironment,
  type EventOf,
  evolveControl,
} from '../domain/index.js';
import type { FreezeEvent } from './incident.js';

export function freezesAfter(freezes: readonly Freeze[], event: FreezeEvent): readonly Freeze[] {
  return evolveControl({ ...EMPTY_CONTROL, freezes }, event).freezes;
}

/** An event that can end a freeze or a hold. */
export type Thaw = FreezeEvent | EventOf<'HoldReleased'>;

/** Adds when and how a freeze that refused a request came to an end, from the events since. */
export function withEnding(
  freeze: ActiveFreeze,
  { project, environment }: { project: string; environment: string },
  later: readonly Thaw[],
  now: number,
): Explanation['freeze'] {
  let { until } = freeze;
  for (const event of later) {
    const { at, principal } = event;
    const isAboutIt =
      event.type === 'HoldReleased'
        ? event.data.deploymentId === freeze.deploymentId
        : event.data.name === freeze.name;
    if (!isAboutIt || (until !== null && until <= at)) continue;
    const setAnew = event.type === 'FreezeSet' ? freezesAfter([], event) : [];
    const [still] = activeFreezes(emptyEnvironment(project, environment), {
      freezes: setAnew,
      now: Date.parse(at),
      resumedAt: 0,
    });
    if (!still) return { ...freeze, until, endedAt: at, liftedBy: principal };
    until = still.until;
  }
  return {
    ...freeze,
    until,
    endedAt: until !== null && Date.parse(until) <= now ? until : null,
    liftedBy: null,
  };
}
