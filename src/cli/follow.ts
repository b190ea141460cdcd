import type {
  Deployment,
  DeploymentRef,
  DeploymentStatus,
  InProgress,
  PublishBody,
  Shiplock,
} from '../client/index.js';
import { ago, place, shortTime, STATUS_STYLES, summary, what, who } from './describe.js';
import { EXIT } from './exit.js';
import { LiveLine } from './live-line.js';
import { UNCOMMITTED_SUFFIX } from './origin.js';
import { inertJson, print, tell, write } from './output.js';

const EXIT_BY_STATUS: Partial<Record<DeploymentStatus, number>> = {
  succeeded: EXIT.ok,
  cancelled: EXIT.cancelled,
  superseded: EXIT.outdated,
  abandoned: EXIT.claimLost,
};

export function exitCodeOfEnding({ status }: Deployment): number {
  return EXIT_BY_STATUS[status] ?? EXIT.failed;
}

/** Shows a deployment until it has ended; with `json`, as one line of JSON for each change. */
export async function follow(
  shiplock: Shiplock,
  ref: DeploymentRef,
  { json, signal }: { json?: boolean; signal?: AbortSignal },
): Promise<Deployment> {
  const line = new LiveLine(process.stdout);
  let last!: Deployment;
  // A pipe that closes early ends the program at once with this code, and an unseen ending is no success.
  process.exitCode = EXIT.failed;
  try {
    for await (last of shiplock.watch(ref, { signal })) {
      if (json) await write(`${inertJson({ deployment: last })}\n`);
      else if (!last.endedAt) line.show(summary(last), last.startedAt ?? last.requestedAt);
    }
  } finally {
    line.clear();
  }
  if (!json) print(summary(last), STATUS_STYLES[last.status]);
  return last;
}

export function watchCommand({ project, id }: DeploymentRef): string {
  return `shiplock watch ${project} ${id}`;
}

/** Tells a loser the truth, follows the winner if asked to, and gives the exit code. */
export async function lose(
  shiplock: Shiplock,
  { deployment: winner, sameVersion, requestId }: InProgress,
  request: PublishBody,
  options: { follow?: boolean; json?: boolean; signal?: AbortSignal },
): Promise<number> {
  // Two working trees with uncommitted changes can differ though their commit is the same.
  const same =
    sameVersion &&
    winner.kind === (request.kind ?? 'deploy') &&
    !request.version?.endsWith(UNCOMMITTED_SUFFIX);
  const since = winner.startedAt ?? winner.requestedAt;
  const doing = winner.status === 'running' ? 'is deploying' : 'is waiting to deploy';
  tell(
    `${place(winner)} is busy: ${who(winner)} ${doing} ${what(winner)}${same ? ', the same as yours' : ''}.`,
    'yellow',
  );
  const facts = {
    since: `${shortTime(since)} (${ago(since)})`,
    'last heartbeat': winner.lastHeartbeatAt ? ago(winner.lastHeartbeatAt) : 'none yet',
    progress: winner.progress,
    logs: winner.runUrl,
    'your request': requestId,
    'follow it': !options.follow && watchCommand(winner),
    'or queue': !options.follow && 'add --on-conflict queue',
  };
  for (const [label, fact] of Object.entries(facts)) if (fact) tell(`  ${label.padEnd(16)}${fact}`);
  if (!options.follow) return EXIT.busy;

  const ended = await follow(shiplock, winner, options);
  if (same) return exitCodeOfEnding(ended);
  tell('That was not your version, which has not been deployed.', 'yellow');
  return EXIT.busy;
}
