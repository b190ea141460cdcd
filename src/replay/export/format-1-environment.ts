import { z } from 'zod';
import {
  type Counter,
  type DeploymentState,
  emptyEnvironment,
  type EnvironmentState,
  isPlainDeploy,
} from '../../domain/index.js';
import { INHERITED } from '../../domain/order.js';
import { deploymentFields, environmentFields, instant } from './incident-schemas.js';

/* The header of an export that release 0.1 wrote has each environment's state in the shape of that release. */

const OldDeployment = z
  .object({
    ...deploymentFields,
    internal: z.object({ waitingSince: instant.optional(), outdates: z.int().optional() }),
  })
  .omit({
    waitingFor: true,
    workers: true,
    counter: true,
    rollbackReason: true,
    stoppedBy: true,
    previousVersion: true,
  });
type OldDeployment = z.infer<typeof OldDeployment>;

const OldEnvironment = z.object({
  ...environmentFields,
  holder: OldDeployment.nullable(),
  queue: z.array(OldDeployment),
  live: OldDeployment.nullable(),
  floor: z.object({ sequence: z.int(), setBy: z.string() }).nullable(),
  highestSequence: z.int().nullable(),
});
type OldEnvironment = z.infer<typeof OldEnvironment>;

/** Earlier versions stay unknown. No replay needs them, since every rollback of format 1 names its target. */
export const Format1Environment = OldEnvironment.transform((old): EnvironmentState => {
  const { project, name, fence, holder, queue, live, liveUncertain, holds } = old;
  const convert = (deployment: OldDeployment): DeploymentState => convertDeployment(deployment, queue);
  return {
    ...emptyEnvironment(project, name),
    ...{ fence, liveUncertain, holds },
    holder: holder && convert(holder),
    queue: queue.map(convert),
    live: live && convert(live),
    counters: inheritedCounter(old),
  };
});

function convertDeployment(old: OldDeployment, queue: readonly OldDeployment[]): DeploymentState {
  const { waitingSince, outdates } = old.internal;
  const numbers = outdates === undefined ? [] : [{ name: INHERITED, highestShown: outdates }];
  const earlier = queue.filter((waiter) => isPlainDeploy(waiter) && waiter.requestedAt <= old.requestedAt);
  return {
    ...old,
    previousVersion: null,
    ...{ waitingFor: null, workers: null, counter: null, rollbackReason: null, stoppedBy: null },
    internal: {
      format: 1,
      waitingSince,
      // No worker could prolong a start timeout then.
      hasOwnStartTimeout: true,
      outdates: old.rollbackTo ? { numbers, waiterIds: earlier.map(({ id }) => id) } : undefined,
    },
  };
}

function inheritedCounter({ floor, highestSequence, holder, live }: OldEnvironment): Counter[] {
  if (highestSequence === null) return [];
  // A rollback stored the lowest number that it allowed, where today it stores the highest that it outdates.
  const isRollback = [holder, live].some((each) => each?.rollbackTo && each.id === floor?.setBy);
  return [
    {
      name: INHERITED,
      highestShown: highestSequence,
      floor: floor && {
        ...floor,
        sequence: floor.sequence - Number(isRollback),
        isRollback,
        overtakenBy: null,
      },
    },
  ];
}
