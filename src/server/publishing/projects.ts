import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import { findWanted } from '../../../projections/deployments/queries.js';
import { ViewRunner } from '../../../projections/runner.js';
import { LIMITS } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import {
  type Answer,
  type Command,
  decideErasure,
  type DeploymentState,
  type Erase,
  type ErasureAnswer,
  fromSnapshot,
  hasEnded,
  isHeldWith,
  losesProject,
  projectBytes,
  type ProjectContext,
  projectDecider,
  type ProjectEvent,
  type ProjectSnapshot,
  type ProjectState,
  projectStream,
  toSnapshot,
  type WantedDeployment,
} from '../../domain/index.js';
import { hasExpired, unknownToken } from '../access/authenticator.js';
import { Principals } from '../access/principals.js';
import { assertInScope } from '../access/scope.js';
import { Uptime } from '../clock/uptime.js';
import { CurrentConditions } from '../conditions/current-conditions.js';
import type { Caller } from '../http/call.js';
import { Refusal } from '../http/refusal.js';
import { KnownClaims } from '../recovery/known-claims.js';
import { Reads } from '../shares/reads.js';
import type { StreamDefinition } from '../streams/stream-definition.js';
import type { StreamWriter } from '../streams/stream-writer.js';
import { Writers } from '../streams/writers.js';
import { RequestMetadata } from './request-metadata.js';

const CACHE_BYTES = 80 * 1024 * 1024;

const projectStreams: StreamDefinition<ProjectState, ProjectEvent> = {
  stream: projectStream,
  ...projectDecider,
  bytes: projectBytes,
  toSnapshot,
  fromSnapshot: (snapshot) => fromSnapshot(snapshot as ProjectSnapshot),
};

const notLookedUp = (): undefined => undefined;

interface DecideOptions {
  /** Only asks what the answer would be, and appends nothing. */
  readonly isTrial?: boolean;
  readonly findEnded?: ProjectContext['findEnded'];
}

export class ProjectLostError extends Refusal {
  constructor(token: string, project: string) {
    super('forbidden', `The token "${token}" lost the project ${project} when that was erased.`);
  }
}

/** Runs the domain's commands on projects' streams. Every handler of this folder goes through it. */
@Injectable()
export class Projects {
  private readonly writer: StreamWriter<ProjectState, ProjectEvent>;
  private readonly listeners: ((events: readonly ProjectEvent[]) => void)[] = [];

  constructor(
    writers: Writers,
    uptime: Uptime,
    knownClaims: KnownClaims,
    private readonly conditions: CurrentConditions,
    private readonly metadata: RequestMetadata,
    private readonly views: ViewRunner,
    private readonly database: Database,
    private readonly reads: Reads,
    private readonly principals: Principals,
  ) {
    this.writer = writers.create({
      definition: projectStreams,
      cacheBytes: CACHE_BYTES,
      prepare: () => conditions.whenFresh()?.then(() => uptime.whenFresh()) ?? uptime.whenFresh(),
      onConfirmed: (events) => this.listeners.forEach((listener) => listener(events)),
    });
    this.onAppended((events) => metadata.remember(events));
    this.onAppended((events) => events.forEach((event) => knownClaims.note(event)));
  }

  /** Hears of the events that this replica has appended. */
  onAppended(listener: (events: readonly ProjectEvent[]) => void): void {
    this.listeners.push(listener);
  }

  async decide(
    caller: Caller,
    project: string,
    command: Command,
    { isTrial, findEnded = notLookedUp }: DecideOptions = {},
  ): Promise<Answer> {
    const { principal, requestId, deadline } = caller;
    const answer = await this.writer.execute(project, deadline, (state) => {
      this.refuseIfLost(caller, state);
      const context = {
        requestId,
        principal: principal.name,
        caller: principal,
        findEnded,
        memoryPerPrincipal: LIMITS.projectBytesPerToken,
        ...this.conditions.get(),
      };
      const decision = projectDecider.decide(state, command, context);
      requireAccess(caller, command, decision.answer, context.now);
      return isTrial ? { events: [], state, answer: decision.answer } : decision;
    });
    if (answer.kind !== 'needsDeployment') return this.withWholeDeployment(project, answer);

    // The stream has confirmed that the deployment is not active, and an ended one never comes back to life.
    const found = await this.lookUp(project, answer.wanted);
    // Views that have stopped cannot say that there is no such deployment.
    if (!found || !hasEnded(found)) this.reads.refuseIfQuarantined(project);
    const ended = found && hasEnded(found) ? found : null;
    // By then the rules may want another: a rollback's default target moves with each success.
    return this.decide(caller, project, command, {
      isTrial,
      findEnded: (wanted) => (isDeepStrictEqual(wanted, answer.wanted) ? ended : findEnded(wanted)),
    });
  }

  erase({ principal, requestId, deadline }: Caller, project: string, command: Erase): Promise<ErasureAnswer> {
    return this.writer.execute(project, deadline, (state) =>
      decideErasure(state, command, { requestId, principal: principal.name, ...this.conditions.get() }),
    );
  }

  /** An erasure revokes tokens only after it is stored. Until then, none of them may begin the next project. */
  private refuseIfLost({ principal }: Caller, { name, erasure }: ProjectState): void {
    const ended = erasure?.data.ended;
    const token = ended && this.principals.tokenOf(principal);
    if (token && losesProject(token, name, ended)) throw new ProjectLostError(principal.name, name);
  }

  private async lookUp(project: string, wanted: WantedDeployment): Promise<DeploymentState | undefined> {
    await this.views.catchUp();
    return findWanted(this.database, project, wanted);
  }

  /** The state keeps only what decisions need, and the caller is told more. */
  private async withWholeDeployment(project: string, answer: Answer): Promise<Answer> {
    if (answer.kind !== 'accepted' && answer.kind !== 'refused') return answer;
    const { deployment } = answer;
    const metadataAt = deployment?.internal.metadataAt;
    if (deployment && metadataAt !== undefined)
      return { ...answer, deployment: await this.metadata.restore(deployment, metadataAt) };
    if (deployment || answer.kind === 'accepted') return answer;
    const id = answer.outdated?.deploymentId ?? answer.liveId;
    return id === undefined ? answer : { ...answer, deployment: await this.lookUp(project, { id }) };
  }
}

/** What the path could not show: a deployment's environment, and whether an expired token began it. */
function requireAccess({ principal }: Caller, command: Command, answer: Answer, now: number): void {
  const deployment = 'deployment' in answer ? answer.deployment : undefined;
  const isHolderCommand = command.type === 'heartbeat' || command.type === 'complete';
  if (isHolderCommand && answer.kind !== 'needsDeployment' && hasExpired(principal, now)) {
    if (!deployment || !isHeldWith(deployment, principal.name, command.tokenHash)) throw unknownToken();
  }
  assertInScope(principal, undefined, deployment?.environment);
}
