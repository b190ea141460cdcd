import type { Accepted, Answer, Context } from './commands.js';
import { dueEvent, MAX_GRACE_MS } from './deadlines.js';
import type { DeploymentState } from './deployment.js';
import type { EnvironmentState } from './environment.js';
import {
  type EnvironmentEvent,
  type EnvironmentEventData,
  FORMAT_VERSION,
  type ProjectEvent,
  type Secrets,
  SYSTEM_PRINCIPAL,
} from './events.js';
import type { Decision } from './occasion.js';
import { environmentOf, evolve, findDeployment, type ProjectState } from './project.js';
import { isoTime } from './time.js';

export type ProjectDecision = Decision<ProjectState, ProjectEvent, Answer>;

/** One decision in the making, in one environment. Each event is folded in at once, so the next rule sees it. */
export class Deliberation {
  private readonly events: ProjectEvent[] = [];
  /** The state's short memory of ended deployments, but with nothing pushed out while this decision lasts. */
  private ended: readonly DeploymentState[];
  readonly at: string;

  constructor(
    public project: ProjectState,
    private readonly environmentName: string,
    readonly context: Context,
  ) {
    this.at = isoTime(context.now);
    this.ended = project.recentlyEnded;
  }

  get environment(): EnvironmentState {
    return environmentOf(this.project, this.environmentName);
  }

  /** A deployment as it stands at this point of the decision. */
  find(id: string): DeploymentState | undefined {
    return (
      findDeployment(this.project, id) ??
      this.ended.find((deployment) => deployment.id === id) ??
      recalled(this.context, id)
    );
  }

  emit<Type extends keyof EnvironmentEventData>(
    type: Type,
    data: EnvironmentEventData[Type],
    secrets?: Secrets,
    principal = this.context.principal,
  ): void {
    const { now, resumedAt, requestId } = this.context;
    const event = {
      v: FORMAT_VERSION,
      type,
      at: this.at,
      requestId,
      principal,
      project: this.project.name,
      environment: this.environmentName,
      data,
      secrets,
      resumedAt: resumedAt > 0 && now < resumedAt + MAX_GRACE_MS ? isoTime(resumedAt) : undefined,
    } as EnvironmentEvent;
    const [lastEnded] = this.project.recentlyEnded;
    this.project = evolve(this.project, event);
    const [justEnded] = this.project.recentlyEnded;
    if (justEnded && justEnded !== lastEnded) this.ended = [justEnded, ...this.ended];
    this.events.push(event);
  }

  /** Emits all that time causes: expiries, run limits, and the next waiter's turn. */
  advance(spared?: string): void {
    for (let due; (due = dueEvent(this.environment, this.context, spared));) {
      this.emit(due.type, due.data, undefined, SYSTEM_PRINCIPAL);
    }
  }

  /** The present state of a deployment that this decision has already found or made. */
  current(id: string): DeploymentState {
    const deployment = this.find(id);
    if (!deployment) throw new Error(`Deployment ${id} vanished during a decision.`);
    return deployment;
  }

  accepted(id: string): Accepted {
    const deployment = this.current(id);
    const queuePosition =
      deployment.status === 'queued' ? this.environment.queue.indexOf(deployment) + 1 : null;
    return { kind: 'accepted', deployment, queuePosition };
  }

  conclude(answer: Answer): ProjectDecision {
    return { events: this.events, state: this.project, answer };
  }
}

export function recalled(context: Context, id: string): DeploymentState | undefined {
  return context.recalled?.id === id ? context.recalled : undefined;
}

/**
 * The answer for a deployment that the state does not hold: ask for it, and give up with `otherwise` if there is none.
 * Having recalled another is no reason to give up: a rollback's default target moves with each success.
 */
export function recallOr(context: Context, deploymentId: string, otherwise: Answer): Answer {
  return context.recalled === null ? otherwise : { kind: 'recall', deploymentId };
}
