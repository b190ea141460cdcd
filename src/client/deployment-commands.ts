import type * as Contract from '../contract/index.js';
import { SLOWEST_BATCH_MS } from './batcher.js';
import { type CallOptions, Connection, path, type RequestOptions } from './connection.js';
import { hasCode, unexpectedAnswer } from './errors.js';

/** Names a deployment. Any `Deployment` will do. */
export type DeploymentRef = Pick<Contract.Deployment, 'project' | 'id'>;

export interface KeyedOptions extends CallOptions, Pick<RequestOptions, 'onSend'> {
  /** Default, a random one for this call and its retries. */
  readonly idempotencyKey?: string;
}

/** Another deployment has the environment. Nothing failed: wait for it. */
export interface InProgress {
  readonly inProgress: true;
  readonly granted: false;
  /** The deployment in the way. */
  readonly deployment: Contract.Deployment;
  readonly sameVersion: boolean;
  /** The lock that is busy. Then `deployment` is in another environment, and often in another project. */
  readonly lock?: string;
  /** For a rollback with no default target: what it could name. */
  readonly choices?: readonly Contract.RollbackTarget[];
  readonly detail: string;
  readonly retryAfterSeconds?: number;
  /** Of the refused request, for `explain`. */
  readonly requestId: string;
}

export type PublishResult = (Contract.ClaimAnswer & { readonly inProgress: false }) | InProgress;

/** The deployment after a cancel or a force-release. */
export type InterventionResult = Contract.Deployment & Pick<Contract.InterventionAnswer, 'tooLate'>;

export function randomKey(): string {
  // `randomUUID` is missing from pages that are served without TLS.
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

export function environmentPath(project: string, environment: string): string {
  return path`/v1/projects/${project}/environments/${environment}`;
}

export function deploymentPath({ project, id }: DeploymentRef): string {
  return path`/v1/projects/${project}/deployments/${id}`;
}

/** One method for each command about a deployment. These can share a batch. */
export class DeploymentCommands extends Connection {
  /** Cleared by a lease so short that a slow neighbour in a batch could use it up. */
  #mayBatch = true;

  async publish(
    project: string,
    environment: string,
    body: Contract.PublishBody = {},
    options?: KeyedOptions,
  ): Promise<PublishResult> {
    return this.#ask(`${environmentPath(project, environment)}/publish`, body, options);
  }

  async rollback(
    project: string,
    environment: string,
    body: Contract.RollbackBody = {},
    options?: KeyedOptions,
  ): Promise<PublishResult> {
    return this.#ask(`${environmentPath(project, environment)}/rollback`, body, options);
  }

  async start(
    deployment: DeploymentRef,
    body: Contract.StartBody,
    options?: KeyedOptions,
  ): Promise<Contract.ClaimAnswer> {
    return this.#claim(`${deploymentPath(deployment)}/start`, body, options);
  }

  async heartbeat(
    deployment: DeploymentRef,
    body: Contract.HeartbeatBody,
    options?: CallOptions & Pick<RequestOptions, 'onSend'>,
  ): Promise<Contract.HeartbeatAnswer> {
    return this.#act(deployment, 'heartbeat', body, options);
  }

  async complete(
    deployment: DeploymentRef,
    body: Contract.CompleteBody,
    options?: CallOptions,
  ): Promise<Contract.Deployment> {
    return (await this.#act(deployment, 'complete', body, options)).deployment;
  }

  async cancel(
    deployment: DeploymentRef,
    body: Contract.ReasonBody,
    options?: CallOptions,
  ): Promise<InterventionResult> {
    return this.#intervene(deployment, 'cancel', body, options);
  }

  async forceRelease(
    deployment: DeploymentRef,
    body: Contract.ReasonBody,
    options?: CallOptions,
  ): Promise<InterventionResult> {
    return this.#intervene(deployment, 'force-release', body, options);
  }

  /** As a person. `tooLate` says that it had ended, or had all its approvals, before this one. */
  async approve(
    deployment: DeploymentRef,
    body: Contract.ReviewBody = {},
    options?: CallOptions,
  ): Promise<InterventionResult> {
    return this.#intervene(deployment, 'approve', body, options);
  }

  async decline(
    deployment: DeploymentRef,
    body: Contract.ReviewBody = {},
    options?: CallOptions,
  ): Promise<InterventionResult> {
    return this.#intervene(deployment, 'decline', body, options);
  }

  async #ask(route: string, body: object, options?: KeyedOptions): Promise<PublishResult> {
    try {
      return { ...(await this.#claim(route, body, options)), inProgress: false };
    } catch (error) {
      if (!hasCode(error, 'publish_in_progress') || !error.problem?.deployment) throw error;
      const {
        deployment,
        sameVersion = false,
        lock,
        choices,
        detail,
        retryAfterSeconds,
        requestId,
      } = error.problem;
      return {
        inProgress: true,
        granted: false,
        deployment,
        sameVersion,
        lock,
        choices,
        detail,
        retryAfterSeconds,
        requestId,
      };
    }
  }

  #claim(route: string, body: object, options: KeyedOptions = {}): Promise<Contract.ClaimAnswer> {
    this.#noteLease(body);
    return this.#command(route, { ...options, body, idempotencyKey: options.idempotencyKey ?? randomKey() });
  }

  #act<Answer extends Contract.DeploymentAnswer = Contract.DeploymentAnswer>(
    deployment: DeploymentRef,
    verb: string,
    body: object,
    options?: CallOptions,
  ): Promise<Answer> {
    return this.#command(`${deploymentPath(deployment)}/${verb}`, { ...options, body });
  }

  /** Every deployment command is safe to send again. */
  async #command<Answer extends Contract.DeploymentAnswer>(
    route: string,
    options: RequestOptions,
  ): Promise<Answer> {
    const answer = await this.request<Answer>('POST', route, {
      repeatable: true,
      batchable: this.#mayBatch,
      ...options,
    });
    this.#noteLease(this.checked(answer).deployment);
    return answer;
  }

  #noteLease({ leaseSeconds = Infinity }: { leaseSeconds?: number }): void {
    if (leaseSeconds * 1000 < 3 * SLOWEST_BATCH_MS) this.#mayBatch = false;
  }

  async #intervene(
    target: DeploymentRef,
    verb: string,
    body: Contract.ReviewBody,
    options?: CallOptions,
  ): Promise<InterventionResult> {
    const { deployment, tooLate } = await this.#act<Contract.InterventionAnswer>(target, verb, body, options);
    return { ...deployment, tooLate };
  }

  /** Some other service's cheerful 200 must never pass for a claim. */
  protected checked<Answer extends Contract.DeploymentAnswer>(answer: Answer): Answer {
    if (typeof answer.deployment?.id !== 'string') throw unexpectedAnswer(this.url, 200);
    return answer;
  }
}
