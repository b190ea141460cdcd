import type { ActiveFreeze, Deployment, Environment, Shiplock } from '../client/index.js';
import {
  findBlocker,
  findLastingBlocker,
  type LockBlocker,
  reviewer,
  theLocks,
  who,
  whyUnapproved,
  whyUncertain,
  WORKER_STATES,
} from '../wording/index.js';
import { failedWhileRunning, logsCommand, NO_LOG } from '../wording/logs.js';
import { howToApprove } from './approval-notice.js';
import { ago, note, place, shortTime, statusCell, what } from './describe.js';
import { type Cell, print, printTable, type Style } from './output.js';
import {
  blockerWithWayOut,
  hasOrchestrator,
  releaseCommand,
  rollbackCommand,
  stepsBeforeRollback,
} from './suggestions.js';

type Line = string | false | null | undefined;

/** Rows that give a label and then one line below another. */
function section(label: string | Cell, lines: Line[], style: Style = 'bold'): Cell[][] {
  const heading = typeof label === 'string' ? { text: label, style } : label;
  return lines
    .filter((line) => typeof line === 'string' && line)
    .map((line, index) => [index === 0 ? heading : '', line || '']);
}

/** One environment in full, as it is or as it was `at` a past time. */
export async function printEnvironment(
  shiplock: Shiplock,
  state: Environment,
  at: string | undefined,
): Promise<void> {
  const { live, current, queue, freezes, workers } = state;
  const now = at ? Date.parse(at) : Date.now();
  const unapproved = queue.filter(({ waitingFor }) => waitingFor === 'approval');
  const inLine = queue.filter((waiter) => !unapproved.includes(waiter));
  const [failures, applying] = await Promise.all([
    recentFailures(shiplock, state, at),
    at ? null : shiplock.getEnvironmentPolicies(state.project, state.environment),
  ]);
  const logLines = await Promise.all(failures.map((failure) => logLine(shiplock, failure)));
  const policies = applying?.policies ?? [];
  const locks = policies.some((policy) => policy.locks) ? await shiplock.listLocks() : [];
  const neededByDeploys = policies.flatMap((policy) =>
    policy.locks && applying?.kinds.deploy.includes(policy.name) ? [policy.locks] : [],
  );
  const rollback = rollbackLines(state, at !== undefined);
  print(`${place(state)}${at ? ` at ${at}` : ''}`, 'bold');
  printTable(null, [
    ...section(
      'live',
      live
        ? [headline(live, 'succeeded', live.endedAt, now), ...details(live)]
        : [state.destroyed ? 'nothing: it was destroyed' : 'nothing'],
    ),
    ...section('uncertain', [whyUncertain(state)], 'red'),
    ...failures.flatMap((failure, index) => failureSection(failure, logLines[index], now)),
    ...(current ? holderSection(current, now) : section('running', ['nothing'])),
    ...inLine.flatMap((waiter, index) =>
      section(`waiter ${index + 1}`, [
        headline(waiter, 'asked', waiter.requestedAt, now),
        ...details(waiter, blockerLine(findBlocker(waiter, locks))),
      ]),
    ),
    ...unapproved.flatMap((waiter) =>
      section(
        'unapproved',
        [
          headline(waiter, 'asked', waiter.requestedAt, now),
          ...details(waiter, ...(at ? [] : howToApprove(shiplock.url, waiter))),
        ],
        'yellow',
      ),
    ),
    ...freezes.flatMap((freeze) => {
      const { project } = state;
      const { deploymentId: id } = freeze;
      // The steps before a rollback have the same command.
      const release = id && !at && rollback.length === 0 && releaseCommand({ project, id });
      return section('frozen', [freezeLine(freeze), release], 'blue');
    }),
    ...section('locked', lockedLines(findLastingBlocker(state, neededByDeploys, locks)), 'blue'),
    ...section('policies', [policies.map(({ name }) => name).join(', ')]),
    ...section('workers', [workers && hasOrchestrator(state) && WORKER_STATES[workers]]),
    ...section('rollback', rollback),
  ]);
}

/** The deployment that left `live` uncertain, and the latest to end if that one went wrong too. */
async function recentFailures(
  shiplock: Shiplock,
  state: Environment,
  at: string | undefined,
): Promise<Deployment[]> {
  const { project, environment, live, liveUncertain, liveUncertainBecause } = state;
  const [cause, ended] = await Promise.all([
    liveUncertain && liveUncertainBecause !== 'recovery'
      ? shiplock.getDeployment({ project, id: liveUncertain })
      : null,
    shiplock.listDeployments({
      project,
      environment,
      status: ['succeeded', 'failed', 'abandoned', 'cancelled'],
      until: at,
      limit: 1,
    }),
  ]);
  const latest = ended.items[0];
  const endedAt = Date.parse(latest?.endedAt ?? '');
  const isNews =
    endedAt <= (at ? Date.parse(at) : Infinity) && endedAt >= Date.parse(live?.endedAt ?? '1970');
  const failure =
    latest && isNews && latest.status !== 'succeeded' && latest.id !== cause?.id ? latest : null;
  return [cause, failure].filter((deployment) => deployment !== null);
}

function headline(deployment: Deployment, verb: string, time: string | null, now: number): string {
  return `${what(deployment)} by ${who(deployment)}, ${verb} ${ago(time ?? deployment.requestedAt, now)}`;
}

function details(deployment: Deployment, ...more: Line[]): Line[] {
  const { id, rollbackReason, promotedFrom, approval } = deployment;
  return [
    note(deployment),
    rollbackReason && `reason: ${rollbackReason}`,
    promotedFrom && `promoted from ${promotedFrom.environment}`,
    ...(approval?.approvedBy ?? []).map((review) => `approved by ${reviewer(review)}`),
    ...more,
    `id ${id}`,
  ];
}

/** The status is worth showing even if the log's size cannot be read. */
async function logLine(shiplock: Shiplock, failure: Deployment): Promise<Line> {
  const log = failure.startedAt && (await shiplock.getLogSize(failure).catch(() => null));
  if (!log) return null;
  return log.size === null ? failedWhileRunning(failure) && NO_LOG : `output: ${logsCommand(failure)}`;
}

function failureSection(failure: Deployment, logLine: Line, now: number): Cell[][] {
  const { error, progress, runUrl, stoppedBy } = failure;
  return section(statusCell(failure), [
    headline(failure, 'ended', failure.endedAt, now),
    ...details(
      failure,
      !repeatsNote(failure) && error,
      stoppedBy &&
        !whyUnapproved(failure) &&
        `stopped by ${stoppedBy.principal}${stoppedBy.reason === failure.reason ? '' : `: ${stoppedBy.reason}`}`,
      progress && `last progress: ${progress}`,
      runUrl,
      logLine,
    ),
  ]);
}

/** The error of a holder that was asked to stop ends with the reason that it was given. */
function repeatsNote(failure: Deployment): boolean {
  const text = note(failure);
  return failure.error === text || (failure.error?.endsWith(`: ${text}`) ?? false);
}

function holderSection(current: Deployment, now: number): Cell[][] {
  const { startedAt, claimedAt, lastHeartbeatAt, expiresAt, holder, runUrl } = current;
  return section(statusCell(current), [
    headline(current, startedAt ? 'started' : 'claimed', startedAt ?? claimedAt, now),
    ...details(
      current,
      lastHeartbeatAt && `last heartbeat ${ago(lastHeartbeatAt, now)}`,
      expiresAt && current.workers !== 'busy' && `expires at ${shortTime(expiresAt)} unless it is heard from`,
      holder && `run by ${holder}`,
      current.locks && `has ${theLocks(current.locks)}`,
      runUrl,
    ),
  ]);
}

function freezeLine({ name, reason, by, until, allowRollbacks }: ActiveFreeze): string {
  return `${name}, by ${by}${until ? ` until ${shortTime(until)}` : ''}${allowRollbacks ? ', except for rollbacks' : ''}: ${reason}`;
}

function blockerLine(blocker: LockBlocker | undefined): Line {
  return blocker && blockerWithWayOut(blocker);
}

function lockedLines(blocker: LockBlocker | undefined): Line[] {
  return blocker ? ['no deploy or rollback can start here, even with an override', blockerLine(blocker)] : [];
}

function rollbackLines(state: Environment, isPast: boolean): Line[] {
  const { rollbackTarget: target, rollbackChoices: choices } = state;
  const steps = isPast ? [] : stepsBeforeRollback(state);
  if (target) {
    const name = target.version ? `version ${target.version}` : `deployment ${target.id}`;
    return [`would go to ${name}`, ...steps, !isPast && rollbackCommand(state, target)];
  }
  if (choices.length === 0) return [];
  return [
    state.current?.status === 'running'
      ? 'has no default, since it is unclear which version is the bad one'
      : 'has no default, since the store may have lost later deploys',
    ...steps,
    ...choices.map((choice) => !isPast && rollbackCommand(state, choice)),
  ];
}
