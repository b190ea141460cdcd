import type * as Contract from '../contract/index.js';
import { type CallOptions, parseJson, path, type RequestOptions } from './connection.js';
import { ControlApi } from './control-api.js';
import { deploymentPath, type DeploymentRef, environmentPath } from './deployment-commands.js';
import { unexpectedAnswer } from './errors.js';
import { type FeedMessage, followEvents, type OfTypes } from './feed.js';
import { readPage } from './paging.js';

interface ProgressOptions extends CallOptions {
  readonly onProgress?: (progress: Contract.VerificationProgress) => void;
}

/** One method for each of the other routes, which mostly read. */
export class Api extends ControlApi {
  announceWorker(body: Contract.WorkerBody, options?: CallOptions): Promise<Contract.WorkerAnswer> {
    return this.request('POST', '/v1/workers', { ...options, body, repeatable: true });
  }

  async getDeployment(
    deployment: DeploymentRef,
    query: Contract.DeploymentQuery = {},
    options: CallOptions = {},
  ): Promise<Contract.Deployment> {
    const answer = await this.#longPoll<Contract.DeploymentAnswer>(
      deploymentPath(deployment),
      query,
      options,
    );
    return this.checked(answer).deployment;
  }

  async writeLog(
    deployment: DeploymentRef,
    body: Contract.LogBody,
    options?: CallOptions,
  ): Promise<Contract.LogAnswer> {
    const sent = { ...options, body, repeatable: true };
    const answer = await this.request<Contract.LogAnswer>('POST', `${deploymentPath(deployment)}/log`, sent);
    if (typeof answer.next !== 'number') throw unexpectedAnswer(this.url, 200);
    return answer;
  }

  async readLog(
    deployment: DeploymentRef,
    query: Contract.LogQuery = {},
    options: CallOptions = {},
  ): Promise<Contract.LogPage> {
    return this.#longPoll(`${deploymentPath(deployment)}/log`, query, options);
  }

  async getLogSize(deployment: DeploymentRef, options?: CallOptions): Promise<Contract.LogSize> {
    return this.request('GET', `${deploymentPath(deployment)}/log/size`, options);
  }

  async getEnvironment(
    project: string,
    environment: string,
    query: { at?: string } = {},
    options?: CallOptions,
  ): Promise<Contract.Environment> {
    return this.request('GET', environmentPath(project, environment), { ...options, query });
  }

  listEnvironments(
    query: Contract.EnvironmentsQuery = {},
    options?: CallOptions,
  ): Promise<Contract.Page<Contract.Environment>> {
    return readPage(this, '/v1/environments', query, options);
  }

  async listAttention(
    query: Contract.AttentionQuery = {},
    options?: CallOptions,
  ): Promise<Contract.AttentionPage> {
    return (await readPage(this, '/v1/attention', query, options)) as Contract.AttentionPage;
  }

  listDeployments(
    query: Contract.DeploymentsQuery = {},
    options?: CallOptions,
  ): Promise<Contract.Page<Contract.Deployment>> {
    return readPage(this, '/v1/deployments', query, options);
  }

  listAudit<Type extends Contract.EventType>(
    query: Contract.AuditQuery & OfTypes<Type> = {},
    options?: CallOptions,
  ): Promise<Contract.Page<Contract.AuditItem<Type>>> {
    return readPage(this, '/v1/audit', query, options);
  }

  events<Type extends Contract.EventType>(
    query: Contract.EventsQuery & OfTypes<Type> = {},
    options: Omit<CallOptions, 'retryMs'> = {},
  ): AsyncGenerator<FeedMessage<Type>> {
    return followEvents(this, query, options);
  }

  /** The text of an incident file, piece by piece. */
  async *exportIncident(
    project: string,
    query: Contract.ExportQuery = {},
    options?: CallOptions,
  ): AsyncGenerator<string> {
    yield* this.stream('GET', path`/v1/projects/${project}/export`, { ...options, query });
  }

  explain(query: Contract.ExplainQuery, options?: CallOptions): Promise<Contract.ExplanationList> {
    return this.request('GET', '/v1/explanations', { ...options, query });
  }

  verify(options: ProgressOptions = {}): Promise<Contract.Verification> {
    return this.#afterProgress('POST', '/v1/verify', 'violations', options);
  }

  /** To check a digest that you have kept, pass `rangeOf(kept)`, and give both digests to `firstDifference`. */
  digest(query: Contract.DigestQuery = {}, options: ProgressOptions = {}): Promise<Contract.Digest> {
    return this.#afterProgress('GET', '/v1/digest', 'streams', { ...options, query });
  }

  /** It cannot be undone. Repeating it changes nothing, unless the name has been used again. */
  async eraseProject(
    project: string,
    body: Contract.ReasonBody,
    options?: CallOptions,
  ): Promise<Contract.Erasure> {
    return this.request('DELETE', path`/v1/projects/${project}`, { ...options, body, repeatable: true });
  }

  getStats(query: Contract.StatsQuery = {}, options?: CallOptions): Promise<Contract.Stats> {
    return this.request('GET', '/v1/stats', { ...options, query });
  }

  /** The deployments or rejected requests behind a figure of `getStats`. */
  listSamples(query: Contract.SamplesQuery, options?: CallOptions): Promise<Contract.Page<Contract.Sample>> {
    return readPage(this, '/v1/stats/samples', query, options);
  }

  async listSlugs(
    project: string,
    query: Contract.SlugsQuery = {},
    options?: CallOptions,
  ): Promise<Contract.Page<Contract.ReservedSlug>> {
    return readPage(this, path`/v1/projects/${project}/slugs`, query, options);
  }

  async reserveSlug(project: string, slug: string, options?: CallOptions): Promise<Contract.SlugAnswer> {
    return this.request('PUT', path`/v1/projects/${project}/slugs/${slug}`, options);
  }

  async releaseSlug(project: string, slug: string, options?: CallOptions): Promise<Contract.SlugAnswer> {
    return this.request('DELETE', path`/v1/projects/${project}/slugs/${slug}`, options);
  }

  async listLocks(options?: CallOptions): Promise<Contract.Lock[]> {
    return (await this.request<Contract.LockList>('GET', '/v1/locks', options)).items;
  }

  listApprovals(
    query: Contract.ApprovalsQuery = {},
    options?: CallOptions,
  ): Promise<Contract.Page<Contract.PendingApproval>> {
    return readPage(this, '/v1/approvals', query, options);
  }

  #longPoll<Answer>(route: string, query: { wait?: number }, options: CallOptions): Promise<Answer> {
    const timeoutMs = (options.timeoutMs ?? this.timeoutMs) + 1000 * (query.wait ?? 0);
    return this.request('GET', route, { ...options, query, timeoutMs });
  }

  /** Reads lines of progress, up to the line that has `field`. */
  async #afterProgress<Result extends object>(
    method: 'GET' | 'POST',
    route: string,
    field: keyof Result,
    options: ProgressOptions & Pick<RequestOptions, 'query'>,
  ): Promise<Result> {
    let unfinished = '';
    // Indexing a large view is one long silence.
    for await (const piece of this.stream(method, route, { timeoutMs: 600_000, ...options })) {
      unfinished += piece;
      if (!piece.includes('\n')) continue;
      const lines = unfinished.split('\n');
      unfinished = lines.pop() ?? '';
      for (const line of lines.map(parseJson) as object[]) {
        if (field in line) return line as Result;
        options.onProgress?.(line as Contract.VerificationProgress);
      }
    }
    throw unexpectedAnswer(this.url, 200);
  }
}
