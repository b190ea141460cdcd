import type { EnvironmentEventType, EventData } from '../contract/index.js';
import type { Accepted, Answer, ProjectContext, WantedDeployment } from './commands.js';
import { dueEvent, MAX_GRACE_MS } from './deadlines.js';
import type { Decision } from './decider.js';
import type { DeploymentState } from './deployment.js';
import { displaceOnApproval } from './displace.js';
import type { DueEvent } from './due-event.js';
import type { EnvironmentForRules } from './environment.js';
import {
  createEvent,
  type EnvironmentEvent,
  type ProjectEvent,
  type Secrets,
  SYSTEM_PRINCIPAL,
} from './events.js';
import type { EnvironmentLookup } from './policies/applicant.js';
import { isAwaitingApproval } from './policies/approval.js';
import { environmentOf, evolve, findDeployment, type ProjectState } from './project.js';
import { isoTime } from './time.js';
import { withReasonForWaiting } from './waiting.js';

export type ProjectDecision = Decision<ProjectState, ProjectEvent, Answer>;

/** One decision in the making, in one environment. Each event is folded in at once, so the next rule sees it. */
export class DecisionBuilder {
  project: ProjectState;
  private readonly events: ProjectEvent[] = [];
  /** The state's short memory of ended deployments, but with nothing pushed out while this decision lasts. */
  private ended: readonly DeploymentState[];

  constructor(
    private readonly before: ProjectState,
    private readonly environmentName: string,
    readonly context: ProjectContext,
  ) {
    if (before.erasure) this.context = { ...context, erasedFence: before.erasure.data.lastFence };
    this.project = before;
    this.ended = before.recentlyEnded;
  }

  get environment(): EnvironmentForRules {
    return environmentOf(this.project, this.environmentName);
  }

  readonly environmentOf: EnvironmentLookup = (name) => environmentOf(this.project, name);

  /** A deployment as it stands at this point of the decision, in the terms of `ProjectContext.findEnded`. */
  find(id: string): DeploymentState | null | undefined {
    return (
      findDeployment(this.project, id) ??
      this.ended.find((deployment) => deployment.id === id) ??
      this.context.findEnded({ id })
    );
  }

  emit<Type extends EnvironmentEventType>(
    type: Type,
    data: EventData<Type>,
    secrets?: Secrets,
    context: ProjectContext & { readonly heartbeatOf?: string } = this.context,
  ): void {
    const { now, resumedAt, heartbeatOf } = context;
    const event = createEvent(context, type, data, {
      project: this.project.name,
      environment: this.environmentName,
      secrets,
      heartbeatOf,
      resumedAt: resumedAt > 0 && now < resumedAt + MAX_GRACE_MS ? isoTime(resumedAt) : undefined,
    }) as EnvironmentEvent;
    const [lastEnded] = this.project.recentlyEnded;
    this.project = evolve(this.project, event);
    const [justEnded] = this.project.recentlyEnded;
    if (justEnded && justEnded !== lastEnded) this.ended = [justEnded, ...this.ended];
    this.events.push(event);
  }

  /** Emits all that no caller causes: expiries, run limits, the end of a wait for approval, and the next waiter's turn. */
  advance(spared?: string): void {
    const { context, environmentOf } = this;
    for (let due; (due = dueEvent(this.environment, context, spared, environmentOf));) {
      this.emitAsSystem(due, spared);
      if (due.type !== 'DeploymentApproved') continue;
      const approved = this.current(due.data.deploymentId);
      for (const event of displaceOnApproval(approved, this.environment, context, environmentOf))
        this.emitAsSystem(event, spared);
    }
  }

  private emitAsSystem({ type, data }: DueEvent, heartbeatOf: string | undefined): void {
    this.emit(type, data, undefined, { ...this.context, principal: SYSTEM_PRINCIPAL, heartbeatOf });
  }

  /** The present state of a deployment that this decision has already found or made. */
  current(id: string): DeploymentState {
    const deployment = this.find(id);
    if (!deployment) throw new Error(`Deployment ${id} vanished during a decision.`);
    return withReasonForWaiting(deployment, this.environment, this.context);
  }

  accepted(id: string): Accepted {
    const place = this.environment.queue.findIndex((waiter) => waiter.id === id);
    const deployment = this.current(id);
    const queuePosition = place < 0 || isAwaitingApproval(deployment) ? null : place + 1;
    return { kind: 'accepted', deployment, queuePosition };
  }

  build(answer: Answer): ProjectDecision {
    // The command will be decided again, and its events are to be one append.
    if (answer.kind === 'needsDeployment' || answer.kind === 'needsLocks')
      return { events: [], state: this.before, answer };
    return { events: this.events, state: this.project, answer };
  }
}

/** The answer when `findEnded` gave no deployment: `ifNone` if there is none, and otherwise a request to look it up. */
export function whenMissing(found: null | undefined, wanted: WantedDeployment, ifNone: Answer): Answer {
  return found === null ? ifNone : { kind: 'needsDeployment', wanted };
}
