import { startRecovery } from '../../../src/domain/index.js';
import { World } from './world.js';

/* The rules of locks as examples: given(steps).when(steps).then(expected). A sweep follows every step. */

type Options = Record<string, any>;
export type Step = (world: World) => Options | void;

export const policy =
  (project: string, locks: Options, more: Options = {}): Step =>
  (world) =>
    world.setPolicy(project, { project, locks, ...more });

/** Services share the database, and `migrate` has it alone. */
export const database =
  (more: Options = {}): Step =>
  (world) => {
    policy('*', { db: 'shared' })(world);
    policy('migrate*', { db: 'exclusive' }, more)(world);
  };

export const publish =
  (id: string, options?: Options): Step =>
  (world) =>
    world.run(world.request(id, options));
export const queue = (id: string, options?: Options) => publish(id, { onConflict: 'queue', ...options });

export const complete =
  (id: string, outcome = 'succeeded'): Step =>
  (world) =>
    void world.about(id, 'complete', { outcome });
export const command =
  (type: 'cancel' | 'forceRelease' | 'heartbeat', id: string): Step =>
  (world) =>
    void world.about(id, type);

export const wait =
  (seconds: number): Step =>
  (world) =>
    void (world.now += 1000 * seconds);

const ALWAYS = { reason: 'release', environment: '*', from: null, until: null, weekly: null };
export const freeze =
  (project: string): Step =>
  (world) =>
    world.changeControl('FreezeSet', { ...ALWAYS, name: project, project });
export const unfreeze =
  (name: string): Step =>
  (world) =>
    world.changeControl('FreezeLifted', { name });

export const recovery = (): Step => (world) => {
  const facts = { cause: 'restored', detail: 'A backup was restored.', pauseSeconds: 300 } as const;
  world.changeControl('RecoveryStarted', startRecovery(world.control.recovery, facts, world.context).data);
};
export const endPause =
  (project: string): Step =>
  (world) =>
    world.changeControl('RecoveryPauseEnded', { project, environment: '*', reason: 'checked' });

interface Expected {
  /** Fields of the last request's answer, and of who was in its way. */
  answer?: Options;
  blockedBy?: Options;
  /** By id: what it waits for, or else its status. */
  deployments?: Record<string, string>;
  /** Every ticket in order, as `id status`. */
  tickets?: string[];
}

export function given(...history: Step[]) {
  const world = new World();
  const play = (steps: Step[]) =>
    steps
      .map((step) => {
        const result = step(world);
        world.sweep();
        return result;
      })
      .at(-1);
  play(history);
  const stage = {
    world,
    when(...steps: Step[]) {
      const result = play(steps);
      return {
        then({ answer, blockedBy, deployments = {}, tickets }: Expected) {
          if (answer) expect(result?.answer).toMatchObject(answer);
          if (blockedBy) expect(result?.conflict.user).toMatchObject(blockedBy);
          const states = Object.keys(deployments).map((id) => {
            const { waitingFor, status } = world.deployment(id);
            return [id, waitingFor ?? status];
          });
          expect(Object.fromEntries(states)).toEqual(deployments);
          if (tickets)
            expect(
              world.locks.tickets.map(({ deploymentId, status }) => `${deploymentId} ${status}`),
            ).toEqual(tickets);
          return { when: stage.when };
        },
      };
    },
  };
  return stage;
}
