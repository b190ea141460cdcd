import type { CompleteBody, Deployment } from '../contract/index.js';
import type { Api } from './api.js';
import type { DeploymentRef } from './deployment-commands.js';
import { hasCode, ShiplockError } from './errors.js';
import { backoffMs, pause } from './timing.js';

/** `refusal` says why the server would not take the outcome. */
export interface Report {
  readonly deployment?: Deployment;
  readonly refusal?: string;
}

interface ReportOptions {
  /** A `performance.now()`. */
  readonly giveUpAt: number;
  readonly signal?: AbortSignal;
  /** What should reach a server that comes back before the outcome does. */
  readonly beforeRetry?: () => Promise<void> | undefined;
}

const SHORTEST_TIMEOUT_MS = 2000;
const FORGOTTEN = 'It had already started when the server lost history, and must not start again.';

/** For a holder, a 401 may come from the one replica that disagrees about its token. */
export function isWorthRetrying(error: unknown): boolean {
  return error instanceof ShiplockError && (error.passing || error.code === 'unauthenticated');
}

/** Keeps trying, so that a restart of the server loses no result. It throws if the server could not be told. */
export async function reportOutcome(
  api: Api,
  ref: DeploymentRef,
  body: CompleteBody,
  { giveUpAt, signal, beforeRetry }: ReportOptions,
): Promise<Report> {
  for (let failures = 1; ; failures++) {
    const leftMs = Math.round(giveUpAt - performance.now());
    const timeoutMs = Math.min(api.timeoutMs, Math.max(leftMs, SHORTEST_TIMEOUT_MS));
    try {
      return { deployment: await api.complete(ref, body, { signal, timeoutMs, retryMs: 0 }) };
    } catch (error) {
      if (hasCode(error, 'claim_lost', 'not_claimed', 'not_found')) {
        const shown = error.problem?.deployment;
        if (!shown || shown.startedAt || shown.endedAt) return { deployment: shown, refusal: error.message };
        return { deployment: await withdraw(api, shown, body.claimToken, signal), refusal: FORGOTTEN };
      }
      if (!isWorthRetrying(error) || performance.now() >= giveUpAt) throw error;
      await pause(backoffMs(failures), signal);
      await beforeRetry?.();
    }
  }
}

/** Ends a deployment whose start the server has forgotten. With an orchestrator's start it forgot the claim token. */
function withdraw(
  api: Api,
  deployment: Deployment,
  claimToken: string,
  signal?: AbortSignal,
): Promise<Deployment> {
  return deployment.runBy === 'orchestrator'
    ? api.cancel(deployment, { reason: FORGOTTEN }, { signal })
    : api.complete(deployment, { claimToken, outcome: 'cancelled', error: FORGOTTEN }, { signal });
}
