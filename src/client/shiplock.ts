import type * as Contract from '../contract/index.js';
import { Api } from './api.js';
import type { CallOptions } from './connection.js';
import { type DeploymentRef, type KeyedOptions, type PublishResult } from './deployment-commands.js';
import type { OfTypes } from './feed.js';
import { ask, type ClaimResult, hold, type HoldOptions, type HoldResult, type Work } from './hold.js';
import { orchestrate, type OrchestrateOptions } from './orchestrate.js';
import { allItems } from './paging.js';
import { pause } from './timing.js';

type ByCaller<Body> = Omit<Body, 'runBy' | 'startTimeoutSeconds'>;

const WATCH_SECONDS = 25;
const WATCH_RETRY_MS = 300_000;

/** The client: every route, and what is built from several calls. */
export class Shiplock extends Api {
  /** Publishes, and runs `work` once the claim is this caller's: with heartbeats, a signal to stop, and a report. */
  withClaim<Value>(
    project: string,
    environment: string,
    body: ByCaller<Contract.PublishBody>,
    work: Work<Value>,
    options: HoldOptions = {},
  ): Promise<ClaimResult<Value>> {
    return this.#claimAndHold(
      (keyed) => this.publish(project, environment, { ...body, runBy: 'caller' }, keyed),
      work,
      options,
    );
  }

  /** As `withClaim`, for a rollback. The version to deploy is `claim.deployment.version`. */
  withRollback<Value>(
    project: string,
    environment: string,
    body: ByCaller<Contract.RollbackBody>,
    work: Work<Value>,
    options: HoldOptions = {},
  ): Promise<ClaimResult<Value>> {
    return this.#claimAndHold(
      (keyed) => this.rollback(project, environment, { ...body, runBy: 'caller' }, keyed),
      work,
      options,
    );
  }

  /** As `withClaim`, for an orchestrator. All but the first get the error `already_started`. */
  async withStart<Value>(
    deployment: DeploymentRef,
    body: Contract.StartBody,
    work: Work<Value>,
    options: HoldOptions = {},
  ): Promise<HoldResult<Value>> {
    return hold(
      this,
      await ask(this, (keyed) => this.start(deployment, body, keyed), options),
      work,
      options,
    );
  }

  /** Is an orchestrator until told to stop. It needs no inbound port, and outlasts restarts of the server. */
  orchestrate<Value>(work: Work<Value>, options: OrchestrateOptions<Value>): Promise<void> {
    return orchestrate(this, work, options);
  }

  /** A deployment as it is now and after each change, until it has ended. Once begun, it outlasts a restart. */
  async *watch(ref: DeploymentRef, options: CallOptions = {}): AsyncGenerator<Contract.Deployment> {
    let deployment = await this.getDeployment(ref, {}, options);
    yield deployment;
    while (!deployment.endedAt) {
      const { revision: after, waitingFor, workers } = deployment;
      deployment = await this.getDeployment(
        ref,
        { wait: WATCH_SECONDS, after },
        { retryMs: WATCH_RETRY_MS, ...options },
      );
      // What it waits for changes with no new revision, and the revision falls if the server loses history.
      if (
        deployment.revision !== after ||
        deployment.waitingFor !== waitingFor ||
        deployment.workers !== workers
      )
        yield deployment;
      // A server that is shutting down answers at once.
      else await pause(100, options.signal);
    }
  }

  /** A deployment's log, page by page, until the deployment has ended. Once begun, it outlasts a restart. */
  async *followLog(
    ref: DeploymentRef,
    start: Omit<Contract.LogQuery, 'wait'> = {},
    options: CallOptions = {},
  ): AsyncGenerator<Contract.LogPage> {
    let page = await this.readLog(ref, start, options);
    yield page;
    while (!page.ended) {
      const query = { offset: page.next, wait: WATCH_SECONDS };
      page = await this.readLog(ref, query, { retryMs: WATCH_RETRY_MS, ...options });
      if (page.text || page.ended) yield page;
      else await pause(100, options.signal);
    }
  }

  allEnvironments(
    query: Contract.EnvironmentsQuery = {},
    options?: CallOptions,
  ): AsyncGenerator<Contract.Environment> {
    return allItems((page) => this.listEnvironments(page, options), query);
  }

  allDeployments(
    query: Contract.DeploymentsQuery = {},
    options?: CallOptions,
  ): AsyncGenerator<Contract.Deployment> {
    return allItems((page) => this.listDeployments(page, options), query);
  }

  allAudit<Type extends Contract.EventType>(
    query: Contract.AuditQuery & OfTypes<Type> = {},
    options?: CallOptions,
  ): AsyncGenerator<Contract.AuditItem<Type>> {
    return allItems((page) => this.listAudit(page, options), query);
  }

  async #claimAndHold<Value>(
    send: (options: KeyedOptions) => Promise<PublishResult>,
    work: Work<Value>,
    options: HoldOptions,
  ): Promise<ClaimResult<Value>> {
    const { answer, sentAt } = await ask(this, send, options);
    return answer.inProgress
      ? { ...answer, outcome: 'in_progress' }
      : hold(this, { answer, sentAt }, work, options);
  }
}
