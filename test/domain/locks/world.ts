import { basename, dirname } from 'node:path/posix';
import type { Policy } from '../../../src/contract/index.js';
import {
  type Answer,
  type AnyEvent,
  type Command,
  createEvent,
  decide,
  type DeploymentState,
  EMPTY_CONTROL,
  emptyProject,
  environmentOf,
  evolve,
  evolveControl,
  evolveLocks,
  findDeployment,
  isoTime,
  lockDecider,
  type LockSteps,
  NO_LOCKS,
  type ProjectState,
  requestWithLocks,
  settleLocks,
  unsettledEnvironments,
  unticketedUsers,
  withReasonForWaiting,
} from '../../../src/domain/index.js';

type Options = Record<string, any>;

/** Projects, the stream of locks and the control stream in memory. A deployment's id is `project/version`. */
export class World {
  now = Date.parse('2027-03-01T12:00:00Z');
  control = EMPTY_CONTROL;
  locks = NO_LOCKS;
  readonly projects = new Map<string, ProjectState>();
  readonly deployments = new Map<string, DeploymentState>();
  readonly log: AnyEvent[] = [];

  get context() {
    const { freezes, recovery, policies } = this.control;
    const findEnded = ({ id }: Options) => this.deployments.get(id) ?? null;
    return {
      now: this.now,
      requestId: 'req',
      principal: 'ci',
      resumedAt: 0,
      freezes,
      recovery,
      policies,
      findEnded,
    };
  }

  get environments() {
    const used = [...this.projects.values()].flatMap(({ environments }) => [...environments.values()]);
    const ticketed = this.locks.tickets.map(({ project, environment }) =>
      environmentOf(this.project(project), environment),
    );
    const all = [...used.map(({ state }) => state), ...ticketed];
    return [...new Map(all.map((each) => [`${each.project} ${each.name}`, each])).values()];
  }

  project(name: string) {
    return this.projects.get(name) ?? emptyProject(name);
  }

  deployment(id: string) {
    const deployment = this.deployments.get(id)!;
    const environment = environmentOf(this.project(deployment.project), deployment.environment);
    return withReasonForWaiting(deployment, environment, this.context);
  }

  changeControl(type: string, data: Options) {
    this.control = evolveControl(this.control, createEvent(this.context, type as any, data as any) as any);
  }

  setPolicy(name: string, fields: Partial<Policy>) {
    const revision = this.control.policies.revision + 1;
    this.changeControl('PolicySet', { name, revision, project: '*', environment: '*', ...fields });
  }

  /** One write to a project's stream. */
  send(project: string, command: Command): Answer {
    const { answer, events } = decide(this.project(project), command, this.context);
    for (const event of this.store(events)) {
      const state = evolve(this.project(project), event);
      this.projects.set(project, state);
      const deployment = findDeployment(state, event.data.deploymentId);
      if (deployment) this.deployments.set(deployment.id, deployment);
    }
    return answer;
  }

  /** Gives the function that makes the next write of `steps`. Not calling it again is a crash. */
  begin<Result>(steps: LockSteps<Result>) {
    let step = steps.next();
    return () => {
      if (step.done) return step;
      const write = step.value;
      if (write.stream === 'project') return (step = steps.next(this.send(write.project, write.command)));
      const unticketed = unticketedUsers(this.environments, this.locks, this.context);
      const { answer, events } = lockDecider.decide(this.locks, write.command, {
        ...this.context,
        unticketed,
      });
      this.locks = this.store(events).reduce(evolveLocks, this.locks);
      return (step = steps.next(answer));
    };
  }

  run<Result>(steps: LockSteps<Result>): Result {
    for (const next = this.begin(steps); ;) {
      const step = next();
      if (step.done) return step.value;
    }
  }

  *request(
    id: string,
    { environment = 'production', type = 'publish', ...choices }: Options = {},
  ): LockSteps<Options> {
    const [project, version] = [dirname(id), basename(id)];
    const defaults = { runBy: 'caller', kind: 'deploy', onConflict: 'reject', leaseSeconds: 300 };
    const request = { ...defaults, arrivedAt: isoTime(this.now), version, ...choices };
    const command = { type, environment, deploymentId: id, tokenHash: 'token', request } as any;
    const answer = (yield { stream: 'project', project, command }) as Answer;
    return answer.kind === 'needsLocks' ? yield* requestWithLocks(project, command, answer) : { answer };
  }

  /** A command about one deployment, with nothing after it. */
  about(id: string, type: string, more: Options = {}) {
    const command = { type, deploymentId: id, tokenHash: 'token', reason: 'checked', ...more };
    return this.send(dirname(id), command as Command);
  }

  /** What the saga and the sweep do, until nothing is left. */
  sweep() {
    for (let before = -1; before < this.log.length;) {
      before = this.log.length;
      for (const { project, name } of this.environments)
        this.send(project, { type: 'advance', environment: name });
      this.run(advance());
      for (const place of unsettledEnvironments(this.environments, this.locks, this.context))
        this.run(settleLocks(place, this.locks));
    }
  }

  private store(events: readonly AnyEvent[]): any[] {
    const stored = JSON.parse(JSON.stringify(events));
    this.log.push(...stored);
    return stored;
  }
}

function* advance(): LockSteps<void> {
  yield { stream: 'locks', command: { type: 'advance' } };
}
