import type {
  Deployment,
  DeploymentRef,
  DeploymentStatus,
  InProgress,
  PublishBody,
  RollbackTarget,
  Shiplock,
} from '../client/index.js';
import { refusalOf } from '../client/policy-errors.js';
import { who } from '../wording/index.js';
import { failedWhileRunning, logsCommand } from '../wording/logs.js';
import { ago, note, place, shortTime, STATUS_STYLES, summary, what } from './describe.js';
import { EXIT, exitCodeOf } from './exit.js';
import { tellOfHold } from './hold-notice.js';
import { LiveLine } from './live-line.js';
import { UNCOMMITTED_SUFFIX } from './origin.js';
import { inertJson, print, tell, write } from './output.js';
import { releaseCommand, rollbackOptions, watchCommand } from './suggestions.js';

const EXIT_BY_STATUS: Partial<Record<DeploymentStatus, number>> = {
  succeeded: EXIT.ok,
  cancelled: EXIT.cancelled,
  superseded: EXIT.outdated,
  abandoned: EXIT.claimLost,
};

export function exitCodeOfEnding(deployment: Deployment): number {
  const refusal = refusalOf(deployment);
  return refusal ? exitCodeOf(refusal) : (EXIT_BY_STATUS[deployment.status] ?? EXIT.failed);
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
  if (json) return last;
  print(summary(last), STATUS_STYLES[last.status]);
  const log = failedWhileRunning(last) && (await shiplock.getLogSize(last, { signal }).catch(() => null));
  if (log && log.size !== null) tell(`For its output, run: ${logsCommand(last)}`);
  if (last.status !== 'succeeded') await tellOfHold(shiplock, last);
  return last;
}

/** Tells a loser the truth, follows the winner if asked to, and gives the exit code. */
export async function lose(
  shiplock: Shiplock,
  { deployment: winner, sameVersion, choices = [], requestId, lock, detail }: InProgress,
  request: PublishBody,
  options: { follow?: boolean; json?: boolean; signal?: AbortSignal; rollback?: boolean },
): Promise<number> {
  // Two working trees with uncommitted changes can differ though their commit is the same.
  const same =
    sameVersion && (request.kind ?? 'deploy') === 'deploy' && !request.version?.endsWith(UNCOMMITTED_SUFFIX);
  const since = winner.startedAt ?? winner.requestedAt;
  const [verb, participle] = winner.kind === 'deploy' ? ['deploy', 'deploying'] : ['run', 'running'];
  const doing = winner.status === 'running' ? `is ${participle}` : `is waiting to ${verb}`;
  // Waiting would not settle which version is the bad one, and a lock's holder deploys something else.
  const follows = options.follow && choices.length === 0 && !lock;
  tell(
    lock
      ? detail
      : `${place(winner)} is busy: ${who(winner)} ${doing} ${what(winner)}${same ? ', the same as yours' : ''}.`,
    'yellow',
  );
  // One that has ended is in the way by a lock that its hold keeps.
  const state = winner.endedAt
    ? { ended: ago(winner.endedAt), because: note(winner), 'to release it': releaseCommand(winner) }
    : {
        'last heartbeat': winner.lastHeartbeatAt ? ago(winner.lastHeartbeatAt) : 'none yet',
        progress: note(winner),
      };
  const facts = {
    since: `${shortTime(since)} (${ago(since)})`,
    ...state,
    logs: winner.runUrl,
    'your request': requestId,
    'follow it': !follows && !winner.endedAt && watchCommand(winner),
    ...(!follows && nextSteps(winner, choices, options.rollback)),
  };
  for (const [label, fact] of Object.entries(facts)) if (fact) tell(`  ${label.padEnd(16)}${fact}`);
  if (!follows) return EXIT.busy;

  const ended = await follow(shiplock, winner, options);
  if (same) return exitCodeOfEnding(ended);
  const outcome =
    request.version && (request.kind ?? 'deploy') === 'deploy'
      ? 'version, which has not been deployed'
      : 'request, which has not been run';
  tell(`That was not your ${outcome}.`, 'yellow');
  return EXIT.busy;
}

function nextSteps(
  winner: Deployment,
  choices: readonly RollbackTarget[],
  isRollback = false,
): Record<string, string> {
  if (choices.length > 0) {
    return {
      'to roll back': `either it or the live version may be the bad one, so add ${rollbackOptions(choices)}`,
      'or undo it now': 'add --on-conflict cancel',
    };
  }
  if (isRollback && winner.rollbackTo) return { 'or go further': 'name another version with --to' };
  return { 'or queue': 'add --on-conflict queue' };
}
