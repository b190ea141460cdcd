import { isDeepStrictEqual } from 'node:util';
import {
  type Deployment,
  type Environment,
  hasCode,
  type PublishBody,
  type Shiplock,
  ShiplockError,
} from '../client/index.js';
import { pause } from '../client/timing.js';
import { place, what } from './describe.js';
import { CliError, EXIT } from './exit.js';
import type { LiveLine } from './live-line.js';

interface Waiting {
  readonly where: Pick<Environment, 'project' | 'environment'>;
  readonly request: PublishBody;
  /** A `performance.now()`. */
  readonly giveUpAt: number;
  readonly signal: AbortSignal;
  readonly line: LiveLine;
}

const POLL_MS = 2000;

/** Makes `attempt` again after each freeze that refuses it. Meanwhile it only reads, which keeps the audit log quiet. */
export async function outlastFreezes<Result>(
  shiplock: Shiplock,
  attempt: () => Promise<Result>,
  waiting: Waiting,
): Promise<Result> {
  const { where, request, signal, line } = waiting;
  const since = new Date().toISOString();
  for (;;) {
    const [newestBefore] = (await shiplock.listDeployments({ ...where, limit: 1 }, { signal })).items;
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, 'environment_frozen')) throw error;
      line.show(`shiplock: ${place(where)}: waiting for a freeze to end. ${error.message}`, since);
      await untilChanged(shiplock, error, waiting);
    }
    if ((request.kind ?? 'deploy') === 'deploy') await requireNoRollback(shiplock, newestBefore, waiting);
  }
}

/** Resolves when the freeze that gave `refusal` has ended or changed, and throws `refusal` when the time is up. */
async function untilChanged(
  shiplock: Shiplock,
  refusal: ShiplockError,
  { where, giveUpAt, signal }: Waiting,
): Promise<void> {
  while (performance.now() < giveUpAt) {
    await pause(Math.min(POLL_MS, giveUpAt - performance.now()), signal);
    try {
      const { freezes } = await shiplock.getEnvironment(
        where.project,
        where.environment,
        {},
        { signal, retryMs: 0 },
      );
      if (!freezes.some((freeze) => isDeepStrictEqual(freeze, refusal.problem?.freeze))) return;
    } catch (error) {
      // A freeze is a likely time for a restart of the server.
      if (!(error instanceof ShiplockError) || !error.passing) throw error;
    }
  }
  throw refusal;
}

/** The server supersedes the deploys that wait when a rollback comes, but it does not know that this one waits. */
async function requireNoRollback(
  shiplock: Shiplock,
  newestBefore: Deployment | undefined,
  { where, signal }: Waiting,
): Promise<void> {
  for await (const deployment of shiplock.allDeployments(
    { ...where, since: newestBefore?.requestedAt },
    { signal },
  )) {
    const { id, rollbackTo, claimedAt, endedAt } = deployment;
    if (id === newestBefore?.id) return;
    if (rollbackTo && (claimedAt || !endedAt)) {
      throw new CliError(
        `The command was not run: ${what(deployment)} (${id}) came while it waited for the freeze, and it would undo that.`,
        EXIT.outdated,
      );
    }
  }
}
