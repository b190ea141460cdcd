import type { Accepted, Answer, Context, WantedDeployment } from './commands.js';
import { dueEvent, MAX_GRACE_MS } from './deadlines.js';
import type { DeploymentState } from './deployment.js';
import type { EnvironmentForRules } from './environment.js';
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
import { withReasonForWaiting } from './waiting.js';

export type ProjectDecision = Decision<ProjectState, ProjectEvent, Answer>;

/** One decision in the making, in one environment. Each event is folded in at once, so the next rule sees it. */
export class Deliberation {
  project: ProjectState;
  private events: ProjectEvent[] = [];
  /** The state's short memory of ended deployments, but with nothing pushed out while this decision lasts. */
  private ended: readonly DeploymentState[];
  readonly at: string;

  constructor(
    private readonly before: ProjectState,
    private readonly environmentName: string,
    readonly context: Context,
  ) {
    this.at = isoTime(context.now);
    this.project = before;
    this.ended = before.recentlyEnded;
  }

  get environment(): EnvironmentForRules {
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
    const { now, resumedAt, clockShiftMs, requestId } = this.context;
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
      clockShiftMs: clockShiftMs || undefined,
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
    return withReasonForWaiting(deployment, this.environment, this.context);
  }

  accepted(id: string): Accepted {
    const deployment = this.current(id);
    const queuePosition =
      deployment.status === 'queued'
        ? this.environment.queue.findIndex((waiter) => waiter.id === id) + 1
        : null;
    return { kind: 'accepted', deployment, queuePosition };
  }

  /** Takes back all that has been emitted. */
  discard(): void {
    this.project = this.before;
    this.ended = this.before.recentlyEnded;
    this.events = [];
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
export function recallOr(context: Context, wanted: WantedDeployment, otherwise: Answer): Answer {
  return context.recalled === null ? otherwise : { kind: 'recall', wanted };
}
