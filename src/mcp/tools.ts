import type { CallToolResult } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import {
  type Deployment,
  type DeploymentRef,
  hasCode,
  type Lock,
  PolicyDeniedError,
  type PublishBody,
  type Shiplock,
} from '../client/index.js';
import { deploymentAddress, findBlocker } from '../wording/index.js';
import { failedWhileRunning } from '../wording/logs.js';
import { adviceOnEnvironment, adviceOnRefusal, BUSY_LOCK, KEPT_LOCK } from './advice.js';
import {
  adviceOnActive,
  adviceOnEnded,
  adviceOnLoss,
  type AgentRequest,
  nextDelivery,
} from './deployment-advice.js';
import { answerWithLog } from './history-tools.js';
import { answer, brief } from './results.js';

/** What the tools do, for one agent. */
export class AgentTools {
  /** By the deployment that the agent was told to wait for, since it may not repeat its version when it waits. */
  private readonly requests = new LRUCache<string, AgentRequest>({ max: 1000 });

  constructor(private readonly shiplock: Shiplock) {}

  async publish(
    project: string,
    environment: string,
    body: PublishBody,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    try {
      const result = await this.shiplock.publish(
        project,
        environment,
        { ...body, source: 'mcp', runBy: 'orchestrator' },
        { signal },
      );
      if (result.inProgress && result.lock) return await this.reportBusyLock(result.lock, signal);
      const { deployment } = result;
      // With `from`, it is the server that names the version.
      const isOwnVersion = body.from !== undefined && (!result.inProgress || result.sameVersion);
      const request = {
        version: isOwnVersion ? (deployment.version ?? undefined) : body.version,
        deploymentId: result.inProgress ? undefined : deployment.id,
      };
      this.requests.set(deployment.id, request);
      if (result.inProgress)
        return answer(adviceOnLoss(result, request), {
          sameVersion: result.sameVersion,
          deployment: brief(deployment),
        });
      return await this.report(deployment, request, { signal, queuePosition: result.queuePosition });
    } catch (error) {
      // These are answers about the environment. As errors, they would set an agent to repairing the app.
      if (hasCode(error, 'publish_in_progress')) return this.reportBusyLock(error.problem?.lock, signal);
      if (!hasCode(error, 'environment_frozen', 'queue_full', 'slug_taken', 'policy_denied')) throw error;
      const denial = error instanceof PolicyDeniedError ? error.denial : undefined;
      return answer(adviceOnRefusal(error), { freeze: error.problem?.freeze, denial });
    }
  }

  async checkStatus(
    project: string,
    environment: string,
    version: string | undefined,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    const { rollbackChoices, ...state } = await this.shiplock.getEnvironment(
      project,
      environment,
      {},
      { signal },
    );
    const { current, live, queue } = state;
    return answer(adviceOnEnvironment({ ...state, rollbackChoices }, version), {
      ...state,
      current: current && brief(current),
      live: live && brief(live),
      queue: queue.map(brief),
    });
  }

  async waitForDeployment(
    ref: DeploymentRef,
    { version, timeoutSeconds }: { version?: string; timeoutSeconds: number },
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    const known = this.requests.get(ref.id);
    const request = version === undefined || version === known?.version ? known : { version };
    const deployment = await this.untilEnded(ref, timeoutSeconds, signal);
    return this.report(deployment, request, { signal, waited: timeoutSeconds > 0 });
  }

  private async untilEnded(ref: DeploymentRef, seconds: number, signal: AbortSignal): Promise<Deployment> {
    const timeout = AbortSignal.timeout(seconds * 1000);
    try {
      for await (const deployment of this.shiplock.watch(ref, { signal: AbortSignal.any([signal, timeout]) }))
        if (deployment.endedAt) return deployment;
    } catch (error) {
      if (!timeout.aborted) throw error;
    }
    // Workers and freezes change without a new revision, and the server may have gone away during the wait.
    return this.shiplock.getDeployment(ref, {}, { signal });
  }

  /** They only refine the advice. An error here must not hide that a publish was accepted. */
  private locks(signal: AbortSignal): Promise<Lock[]> {
    return this.shiplock.listLocks({ signal, retryMs: 0 }).catch(() => []);
  }

  private async reportBusyLock(lock: string | undefined, signal: AbortSignal): Promise<CallToolResult> {
    const { holders = [] } = (await this.locks(signal)).find(({ name }) => name === lock) ?? {};
    const isKept = holders.some(({ status }) => status === 'kept');
    return answer(isKept ? KEPT_LOCK : BUSY_LOCK, { lock });
  }

  private async report(
    deployment: Deployment,
    request: AgentRequest | undefined,
    {
      signal,
      waited = false,
      queuePosition,
    }: { signal: AbortSignal; waited?: boolean; queuePosition?: number | null },
  ): Promise<CallToolResult> {
    const { project, id, waitingFor, denial } = deployment;
    const approvalUrl =
      waitingFor === 'approval' ? this.shiplock.url + deploymentAddress(project, id) : undefined;
    const facts = { queuePosition, deployment: brief(deployment), approvalUrl, denial };
    if (!deployment.endedAt) {
      const locks = waitingFor === 'lock' ? await this.locks(signal) : [];
      const isKeptOut = findBlocker(deployment, locks)?.entry.status === 'kept';
      return answer(adviceOnActive(deployment, request, { waited, isKeptOut }), facts);
    }

    const state = await this.shiplock.getEnvironment(
      deployment.project,
      deployment.environment,
      {},
      { signal },
    );
    const next = request && nextDelivery(state, request);
    if (next && !this.requests.has(next.id)) this.requests.set(next.id, request);
    const advice = adviceOnEnded(deployment, request, state);
    // The log of someone else's failure would set the agent to repairing an app that is not broken.
    const isOwnFailure = failedWhileRunning(deployment) && advice.result === deployment.status;
    return isOwnFailure
      ? answerWithLog(this.shiplock, deployment, advice, facts, signal)
      : answer(advice, facts);
  }
}
