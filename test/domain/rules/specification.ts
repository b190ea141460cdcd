import {
  type Answer,
  type Command,
  createEvent,
  decide,
  type DeploymentState,
  EMPTY_CONTROL,
  emptyEnvironment,
  emptyProject,
  type EnvironmentState,
  evolve,
  evolveControl,
  evolveEnvironment,
  isoTime,
  publicEnvironment,
  startRecovery,
  withReasonForWaiting,
} from '../../../src/domain/index.js';

/*
 * The rules as examples: given(steps).when(step).then(expected). They are about `production` unless a step names another environment, and have no HTTP or database.
 * A deployment's id is its `as`, or else its version, so that later steps can name it.
 */

export type Step = (world: World) => Answer | void;
export type Options = Record<string, any>;

class World {
  now = Date.parse('2027-03-01T12:00:00Z');
  clockShiftMs = 0;
  control = EMPTY_CONTROL;
  workers: 'ready' | 'busy' | 'none' = 'none';
  project = emptyProject('shop');
  /** What the views would hold. */
  environment: EnvironmentState = emptyEnvironment('shop', 'production');
  readonly otherEnvironments = new Map<string, EnvironmentState>();
  readonly deployments = new Map<string, DeploymentState>();
  eventTypes: string[] = [];

  get context() {
    return { now: this.now, clockShiftMs: this.clockShiftMs, requestId: 'req', principal: 'ci' };
  }

  get conditions() {
    const { freezes, policies, recovery } = this.control;
    return { now: this.now, resumedAt: 0, freezes, policies, recovery, workersFor: () => this.workers };
  }

  send(command: Command, overrides: Options = {}): Answer {
    const findEnded = ({ id, version, environment }: Options) =>
      [...this.deployments.values()].findLast((each) =>
        id
          ? each.id === id
          : each.version === version && each.environment === environment && each.status === 'succeeded',
      ) ?? null;
    const { answer, events } = decide(this.project, command, {
      ...this.conditions,
      ...this.context,
      findEnded,
      ...overrides,
    });
    events.forEach((event) => this.store(event));
    return answer;
  }

  store(written: object) {
    const event = JSON.parse(JSON.stringify(written));
    this.project = evolve(this.project, event);
    const isProduction = event.environment === 'production';
    const before = isProduction
      ? this.environment
      : (this.otherEnvironments.get(event.environment) ?? emptyEnvironment('shop', event.environment));
    const { environment, deployment } = evolveEnvironment(before, event, this.project.revision);
    if (isProduction) this.environment = environment;
    else this.otherEnvironments.set(event.environment, environment);
    if (deployment) this.deployments.set(deployment.id, deployment);
    this.eventTypes.push(event.type);
  }

  freeId(wanted: string) {
    return this.deployments.has(wanted) ? `${wanted} #${this.deployments.size + 1}` : wanted;
  }
}

function ask(type: 'publish' | 'rollback', name: string, options: Options): Step {
  const {
    as = name,
    to,
    toVersion,
    key,
    principal = 'ci',
    memoryPerPrincipal,
    environment,
    ...choices
  } = options;
  return (world) => {
    const defaults = { runBy: 'caller', kind: 'deploy', leaseSeconds: 300, arrivedAt: isoTime(world.now) };
    const request = { ...defaults, onConflict: type === 'rollback' ? 'queue' : 'reject', ...choices };
    const command = {
      type,
      environment: environment ?? 'production',
      deploymentId: world.freeId(as),
      request: { ...request, slugGeneration: request.slug && 1 },
      tokenHash: request.runBy === 'caller' ? 'token' : undefined,
      key: key && { stored: { hash: key, fingerprint: JSON.stringify(choices) } },
      to,
      toVersion,
    };
    return world.send(command as Command, { principal, memoryPerPrincipal });
  };
}

export const publish = (version: string | undefined, options: Options = {}) =>
  ask('publish', version ?? 'no version', { version, ...options });
export const rollback = (options: Options = {}) => ask('rollback', 'rollback', options);

export const about =
  (type: string, deploymentId: string | undefined, more: Options = {}, context?: Options): Step =>
  (world) =>
    world.send(
      {
        type,
        deploymentId: deploymentId ?? world.environment.holder!.id,
        tokenHash: 'token',
        ...more,
      } as Command,
      context,
    );

/** These address the holder, unless they are given a name. */
export const start = (name?: string) => about('start', name, { holder: 'worker' });
export const heartbeat = (name?: string) => about('heartbeat', name);
export const complete = (outcome: string, name?: string) => about('complete', name, { outcome });
export const cancel = (name?: string, reason = 'not wanted') => about('cancel', name, { reason });
export const forceRelease = (name?: string) => about('forceRelease', name, { reason: 'stuck' });

/** Time passes, and the saga does what is due. */
export const wait =
  (seconds: number): Step =>
  (world) => {
    world.now += seconds * 1000;
    return world.send({ type: 'advance', environment: 'production' });
  };

/** The clock jumps, and no time passes. */
export const stepClock =
  (seconds: number): Step =>
  (world) => {
    world.now += seconds * 1000;
    world.clockShiftMs += seconds * 1000;
  };

export const all =
  (...steps: Step[]): Step =>
  (world) =>
    steps.map((step) => step(world)).at(-1);

const accepted =
  (step: Step): Step =>
  (world) =>
    expect(step(world)).toMatchObject({ kind: 'accepted' });

export const running = (version: string | undefined, options?: Options) =>
  accepted(publish(version, options));
export const waiting = (version: string, options?: Options) =>
  running(version, { onConflict: 'queue', ...options });
export const deployed = (version: string | undefined, options?: Options) =>
  all(running(version, options), complete('succeeded'));
export const failed = (version: string, options?: Options) =>
  all(running(version, options), complete('failed'));
export const cancelled = (version: string, options?: Options) =>
  all(running(version, options), cancel(), complete('cancelled'));
export const abandoned = (version: string, options?: Options) => all(running(version, options), wait(300));
export const rolledBack = (options?: Options, outcome = 'succeeded') =>
  all(accepted(rollback(options)), complete(outcome));

/** A deploy as Shiplock 0.1.0 recorded it, in events of format 1. */
export const deployedInFormat1 =
  (version: string, choices: Options = {}, ending = 'DeploymentSucceeded'): Step =>
  (world) => {
    const at = isoTime(world.now);
    const request = {
      runBy: 'caller',
      kind: 'deploy',
      onConflict: 'reject',
      leaseSeconds: 300,
      arrivedAt: at,
    };
    const events = {
      PublishRequested: { ...request, version, ...choices },
      DeploymentClaimed: { fence: world.environment.fence + 1, runBy: 'caller' },
      [ending]: {},
    };
    for (const [type, data] of Object.entries(events)) {
      const envelope = {
        v: 1,
        type,
        at,
        requestId: 'req',
        principal: 'ci',
        project: 'shop',
        environment: 'production',
      };
      world.store({ ...envelope, data: { deploymentId: version, ...data } });
    }
  };

export const control =
  (event: (world: World) => any): Step =>
  (world) =>
    void (world.control = evolveControl(world.control, event(world)));

export const freeze = (options: Options = {}) =>
  control(({ context }) => {
    const always = {
      name: 'freeze',
      reason: 'release',
      project: '*',
      environment: '*',
      from: null,
      until: null,
    };
    return createEvent(context, 'FreezeSet', { ...always, weekly: null, ...options });
  });
export const unfreeze = () =>
  control(({ context }) => createEvent(context, 'FreezeLifted', { name: 'freeze' }));
export const recovery = () =>
  control(({ control, context }) =>
    startRecovery(
      control.recovery,
      { cause: 'restored', detail: 'A backup was restored.', pauseSeconds: 300 },
      context,
    ),
  );
export const endPause = (project = '*') =>
  control(({ context }) =>
    createEvent(context, 'RecoveryPauseEnded', { project, environment: '*', reason: 'checked' }),
  );
export const workersAre =
  (availability: World['workers']): Step =>
  (world) =>
    void (world.workers = availability);

interface Expected {
  /** Fields of the refusal. A string is its code. */
  refused?: string | Options;
  /** Fields of the deployment that was accepted. */
  accepted?: Options;
  answer?: Options;
  /** The types of all the events that the last step caused. */
  events?: string[];
  /** By name: a status, or fields. */
  deployments?: Record<string, string | Options>;
  /** Fields of the environment, as readers see it. */
  environment?: Options;
}

export function given(...history: Step[]) {
  const world = new World();
  history.forEach((step) => step(world));
  const check = (answer: Answer | void, expected: Expected) => {
    const { refused, accepted, events, deployments = {}, environment } = expected;
    if (refused)
      expect(answer).toMatchObject({
        kind: 'refused',
        ...(typeof refused === 'string' ? { code: refused } : refused),
      });
    if (accepted) expect(answer).toMatchObject({ kind: 'accepted', deployment: accepted });
    if (expected.answer) expect(answer).toMatchObject(expected.answer);
    if (events) expect(world.eventTypes).toEqual(events);
    for (const [name, fields] of Object.entries(deployments)) {
      const shown = withReasonForWaiting(world.deployments.get(name)!, world.environment, world.conditions);
      expect(shown).toMatchObject({
        id: name,
        ...(typeof fields === 'string' ? { status: fields } : fields),
      });
    }
    if (environment)
      expect(publicEnvironment(world.environment, world.conditions)).toMatchObject(environment);
  };
  return {
    when(...steps: Step[]) {
      world.eventTypes = [];
      const answer = all(...steps)(world);
      return { then: (expected: Expected) => check(answer, expected) };
    },
  };
}
