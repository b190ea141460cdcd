import type * as Contract from '../contract/index.js';
import { type CallOptions, parseJson, path, type RequestOptions } from './connection.js';
import {
  DeploymentCommands,
  deploymentPath,
  type DeploymentRef,
  environmentPath,
} from './deployment-commands.js';
import { unexpectedAnswer } from './errors.js';
import { type FeedMessage, followEvents, type OfTypes } from './feed.js';

interface ProgressOptions extends CallOptions {
  readonly onProgress?: (progress: Contract.VerificationProgress) => void;
}

export type FreezeRequest = Pick<Contract.FreezeBody, 'reason'> & Partial<Contract.FreezeBody>;
export type FreezeState = Contract.FreezeAnswer['freeze'];

/** One method for each route. */
export class Api extends DeploymentCommands {
  announceWorker(body: Contract.WorkerBody, options?: CallOptions): Promise<Contract.WorkerAnswer> {
    return this.request('POST', '/v1/workers', { ...options, body, repeatable: true });
  }

  async getDeployment(
    deployment: DeploymentRef,
    query: Contract.DeploymentQuery = {},
    options: CallOptions = {},
  ): Promise<Contract.Deployment> {
    const timeoutMs = (options.timeoutMs ?? this.timeoutMs) + 1000 * (query.wait ?? 0);
    const answer = await this.request<Contract.DeploymentAnswer>('GET', deploymentPath(deployment), {
      ...options,
      query,
      timeoutMs,
    });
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
    const timeoutMs = (options.timeoutMs ?? this.timeoutMs) + 1000 * (query.wait ?? 0);
    return this.request('GET', `${deploymentPath(deployment)}/log`, { ...options, query, timeoutMs });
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
    return this.#list('/v1/environments', query, options);
  }

  async listAttention(
    query: Contract.AttentionQuery = {},
    options?: CallOptions,
  ): Promise<Contract.AttentionPage> {
    return (await this.#list('/v1/attention', query, options)) as Contract.AttentionPage;
  }

  listDeployments(
    query: Contract.DeploymentsQuery = {},
    options?: CallOptions,
  ): Promise<Contract.Page<Contract.Deployment>> {
    return this.#list('/v1/deployments', query, options);
  }

  listAudit<Type extends Contract.EventType>(
    query: Contract.AuditQuery & OfTypes<Type> = {},
    options?: CallOptions,
  ): Promise<Contract.Page<Contract.AuditItem<Type>>> {
    return this.#list('/v1/audit', query, options);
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
    return this.#list('/v1/stats/samples', query, options);
  }

  async listSlugs(
    project: string,
    query: Contract.SlugsQuery = {},
    options?: CallOptions,
  ): Promise<Contract.Page<Contract.ReservedSlug>> {
    return this.#list(path`/v1/projects/${project}/slugs`, query, options);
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

  async listFreezes(options?: CallOptions): Promise<Contract.ListedFreeze[]> {
    return (await this.#list<Contract.ListedFreeze>('/v1/freezes', {}, options)).items;
  }

  async setFreeze(name: string, body: FreezeRequest, options?: CallOptions): Promise<FreezeState> {
    return (await this.request<Contract.FreezeAnswer>('PUT', path`/v1/freezes/${name}`, { ...options, body }))
      .freeze;
  }

  async liftFreeze(name: string, options?: CallOptions): Promise<FreezeState> {
    return (await this.request<Contract.FreezeAnswer>('DELETE', path`/v1/freezes/${name}`, options)).freeze;
  }

  listApprovals(
    query: Contract.ApprovalsQuery = {},
    options?: CallOptions,
  ): Promise<Contract.Page<Contract.PendingApproval>> {
    return this.#list('/v1/approvals', query, options);
  }

  async listPolicies(options?: CallOptions): Promise<Contract.ListedPolicy[]> {
    return (await this.#list<Contract.ListedPolicy>('/v1/policies', {}, options)).items;
  }

  async getEnvironmentPolicies(
    project: string,
    environment: string,
    options?: CallOptions,
  ): Promise<Contract.EnvironmentPolicies> {
    return this.request('GET', `${environmentPath(project, environment)}/policies`, options);
  }

  async setPolicy(name: string, body: Contract.PolicyInput, options?: CallOptions): Promise<Contract.Policy> {
    const sent = { ...options, body };
    return (await this.request<Contract.PolicyAnswer>('PUT', path`/v1/policies/${name}`, sent)).policy;
  }

  async removePolicy(name: string, options?: CallOptions): Promise<Contract.Policy> {
    return (await this.request<Contract.PolicyAnswer>('DELETE', path`/v1/policies/${name}`, options)).policy;
  }

  /** All or nothing. Pass the `fingerprint` of a dry run as `ifUnchanged` to apply only the difference that it showed. */
  applyPolicies(
    body: Contract.ApplyPoliciesInput,
    options?: CallOptions,
  ): Promise<Contract.ApplyPoliciesAnswer> {
    return this.request('POST', '/v1/policies', { ...options, body });
  }

  /** What these policies would have done to past requests. It changes nothing. */
  tryPolicies(body: Contract.PolicyTrialInput, options?: CallOptions): Promise<Contract.PolicyTrial> {
    return this.request('POST', '/v1/policy-trials', { ...options, body, repeatable: true });
  }

  /** Says that the store has lost history. New deploys pause, and orchestrator work that has not started is cancelled. */
  async recover(reason: string, options?: CallOptions): Promise<Contract.RecoveryAnswer['recovery']> {
    const sent = { ...options, body: { reason } };
    return (await this.request<Contract.RecoveryAnswer>('POST', '/v1/recovery', sent)).recovery;
  }

  async endRecoveryPause(
    body: Contract.EndPauseInput,
    options?: CallOptions,
  ): Promise<Contract.RecoveryAnswer['recovery']> {
    const sent = { ...options, body };
    return (await this.request<Contract.RecoveryAnswer>('POST', '/v1/recovery/end-pause', sent)).recovery;
  }

  async listTokens(options?: CallOptions): Promise<Contract.TokenInfo[]> {
    return (await this.#list<Contract.TokenInfo>('/v1/tokens', {}, options)).items;
  }

  createToken(body: Contract.TokenBody, options?: CallOptions): Promise<Contract.CreatedToken> {
    return this.request('POST', '/v1/tokens', { ...options, body });
  }

  getClaimKey(options?: CallOptions): Promise<Contract.ClaimKey> {
    return this.request('GET', '/v1/claim-key', options);
  }

  rotateToken(
    name: string,
    body: Contract.RotateTokenBody = {},
    options?: CallOptions,
  ): Promise<Contract.CreatedToken> {
    return this.request('POST', path`/v1/tokens/${name}/rotate`, { ...options, body });
  }

  async revokeToken(name: string, options?: CallOptions): Promise<Contract.TokenInfo> {
    return this.request('DELETE', path`/v1/tokens/${name}`, options);
  }

  async listSessions(options?: CallOptions): Promise<Contract.SignedInPerson[]> {
    return (await this.#list<Contract.SignedInPerson>('/v1/sessions', {}, options)).items;
  }

  /** Signs a person out of all their browsers and terminals. */
  async endSessions(principal: string, options?: CallOptions): Promise<Contract.EndedSessions> {
    return this.request('DELETE', path`/v1/sessions/${principal}`, { ...options, repeatable: true });
  }

  createSignInCode(options?: CallOptions): Promise<Contract.SignInCode> {
    return this.request('POST', '/v1/sign-in-codes', { ...options, repeatable: true });
  }

  whoami(options?: CallOptions): Promise<Contract.Principal> {
    return this.request('GET', '/v1/whoami', options);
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

  async #list<Item>(route: string, query: object, options?: CallOptions): Promise<Contract.Page<Item>> {
    const page = await this.request<Contract.Page<Item>>('GET', route, { ...options, query });
    if (!Array.isArray(page.items)) throw unexpectedAnswer(this.url, 200);
    return page;
  }
}
