import type { Deployment, DeploymentsQuery } from '../contract/index.js';
import { isRehearsal } from '../contract/limits.js';
import { Announcer } from './announcer.js';
import { type Api } from './api.js';
import { type DeploymentRef, randomKey } from './deployment-commands.js';
import { hasCode, PolicyDeniedError, ShiplockError } from './errors.js';
import type { FeedMessage } from './feed.js';
import { ask, hold, type HoldOptions, type HoldResult, type Work } from './hold.js';
import { allItems } from './paging.js';
import { backoffMs, onAbort, pause } from './timing.js';

export interface OrchestrateOptions<Value = unknown> {
  /** This orchestrator's name in the audit log. */
  readonly holder: string;
  readonly project?: string;
  readonly environment?: string;
  /** How many deployments it runs at once. Default 1. */
  readonly concurrency?: number;
  /** Takes no more deployments, and resolves when those under way have ended. */
  readonly signal?: AbortSignal;
  /** Stops the work under way as well, which then ends as `cancelled`. */
  readonly interrupt?: AbortSignal;
  readonly onUpdate?: HoldOptions['onUpdate'];
  readonly onUnreported?: HoldOptions['onUnreported'];
  readonly onLogIncomplete?: HoldOptions['onLogIncomplete'];
  readonly onEnd?: (result: HoldResult<Value>) => void;
  /** What the work threw, after it has been reported as `failed`. */
  readonly onFailure?: (error: unknown, deployment: Deployment) => void;
  /** A policy does not let this orchestrator start the deployment, which is left to others. */
  readonly onDenied?: (error: PolicyDeniedError, deployment: DeploymentRef) => void;
  readonly onConnection?: (message: Exclude<FeedMessage, { type: 'event' }>) => void;
}

const NO_LONGER_CLAIMED = [
  'DeploymentStarted',
  'DeploymentCancelled',
  'DeploymentSuperseded',
  'DeploymentAbandoned',
] as const;
/** One replica may disagree about the token. This many refusals in a row mean that it has expired or been revoked. */
const MAX_REFUSALS = 5;

/** Runs `work` for every claim that waits for an orchestrator and that this one wins, oldest first. */
export async function orchestrate<Value>(
  api: Api,
  work: Work<Value>,
  options: OrchestrateOptions<Value>,
): Promise<void> {
  const { holder, project, environment, concurrency = 1, interrupt } = options;
  const { onUpdate, onUnreported, onLogIncomplete } = options;
  const stopping = new AbortController();
  const { signal } = stopping;
  const listeners = [options.signal, interrupt].map((given) => onAbort(given, () => stopping.abort()));
  const waiting = new Map<string, DeploymentRef>();
  const running = new Map<string, Promise<void>>();
  const fatal: unknown[] = [];
  const announcer = new Announcer(api, { holder, project, environment });
  let refusals = 0;

  function mayPass(error: unknown): boolean {
    if (hasCode(error, 'unauthenticated')) return ++refusals < MAX_REFUSALS;
    return error instanceof ShiplockError && error.passing;
  }

  function fail(error: unknown): void {
    fatal.push(error);
    stopping.abort();
  }

  /** One key for all attempts: a start whose answer was lost is ours, and no one else can have it. */
  async function attempt(deployment: DeploymentRef): Promise<void> {
    const holding = {
      signal: interrupt,
      idempotencyKey: randomKey(),
      onUpdate,
      onUnreported,
      onLogIncomplete,
    };
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        const started = await ask(api, (keyed) => api.start(deployment, { holder }, keyed), holding);
        refusals = 0;
        return await hold(api, started, work, holding).then(options.onEnd, (error: unknown) =>
          options.onFailure?.(error, started.answer.deployment),
        );
      } catch (error) {
        if (interrupt?.aborted || hasCode(error, 'already_started', 'claim_lost', 'not_claimed', 'not_found'))
          return;
        if (error instanceof PolicyDeniedError) return options.onDenied?.(error, deployment);
        if (!mayPass(error)) return fail(error);
        await pause(backoffMs(failures), signal);
      }
    }
  }

  function fillSlots(): void {
    for (const [id, deployment] of waiting) {
      if (running.size >= concurrency || signal.aborted) break;
      waiting.delete(id);
      running.set(
        id,
        attempt(deployment).then(() => {
          running.delete(id);
          fillSlots();
        }),
      );
    }
    announcer.setBusy(running.size >= concurrency);
  }

  function offer(deployment: DeploymentRef): void {
    if (isRehearsal(deployment.project) || running.has(deployment.id)) return;
    waiting.set(deployment.id, { project: deployment.project, id: deployment.id });
    fillSlots();
  }

  async function listen(): Promise<void> {
    const feed = api.events(
      { project, environment, type: ['DeploymentClaimed', ...NO_LONGER_CLAIMED] },
      { signal },
    );
    for await (const message of feed) {
      if (message.type === 'event') {
        const { type, data, project } = message.event;
        if (type !== 'DeploymentClaimed') waiting.delete(data.deploymentId);
        else if (data.runBy === 'orchestrator') offer({ project: project!, id: data.deploymentId });
        continue;
      }
      options.onConnection?.(message);
      if (message.type !== 'connected') continue;
      // Listing after the feed has opened leaves no gap between the two.
      const claimed = allItems((page: DeploymentsQuery) => api.listDeployments(page, { signal }), {
        project,
        environment,
        status: ['claimed'],
        order: 'asc',
      });
      for await (const deployment of claimed) offer(deployment);
      refusals = 0;
    }
  }

  // It ends when the drain begins, so that no claim waits for an orchestrator that will not take it.
  const announcing = announcer.run(signal);
  for (let failures = 1; !signal.aborted; failures++) {
    await listen().catch(async (error: unknown) => {
      if (mayPass(error)) await pause(backoffMs(failures), signal);
      else if (!signal.aborted) fail(error);
    });
  }
  for (const stopListening of listeners) stopListening();
  await Promise.all([announcing, ...running.values()]);
  if (fatal.length > 0) throw fatal[0];
}
