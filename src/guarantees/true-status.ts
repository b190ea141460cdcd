import { environmentKey } from '../collections/environment-key.js';
import type { Deployment } from '../contract/index.js';
import { type CheckerFactory, type Finding, firstFault } from './checker.js';
import { type Call, inRealTime, shownBy } from './client-history.js';
import { followsCurrentRules, kindOf, type LogEntry, type OpenDeployment } from './log-state.js';

/** The first deployment that could change the target after a success, and the revision from which it could. */
interface Change {
  readonly deploymentId: string;
  readonly revision: number;
}

const NOTHING_LIVE = 'nothing';

/**
 * `live` is never shown as certain when a later deploy may have changed the target. No answer reports success for a
 * version that did not go out.
 */
export const trueStatus: CheckerFactory = (state, { calls = [] }) => {
  // These three stay empty without calls to judge, so that the checker does not grow with the log.
  const successes = new Map<string, OpenDeployment['request']>();
  const liveIds = new Map<string, string>();
  /** By environment and live deployment. */
  const changes = new Map<string, Change>();

  function follow(entry: LogEntry): void {
    const { event, revision } = entry;
    if (event.environment === null) return;
    const place = environmentKey(event);
    const subject = state.subject(entry);
    if (event.type === 'DeploymentSucceeded' && subject) {
      const { id, request } = subject;
      successes.set(id, request);
      if (request.kind === 'task') return;
      liveIds.set(place, request.kind === 'destroy' ? NOTHING_LIVE : id);
      if (request.kind === 'destroy') changes.delete(`${place} ${NOTHING_LIVE}`);
      return;
    }
    const acting = event.type === 'LateResultReported' ? event.data : state.starting(entry)?.request;
    const key = `${place} ${liveIds.get(place) ?? NOTHING_LIVE}`;
    if (acting?.deploymentId && acting.kind !== 'task' && !changes.has(key))
      changes.set(key, { deploymentId: acting.deploymentId, revision });
  }

  /** A replaced waiter is told that the newer request does its work, which only holds for a deploy. */
  function wronglyReplaced(entry: LogEntry): string | undefined {
    const { event } = entry;
    if (event.type !== 'DeploymentSuperseded' || event.data.reason !== 'replaced') return undefined;
    const waiter = state.subject(entry);
    if (!waiter || !followsCurrentRules(event)) return undefined;
    if (kindOf(waiter) !== 'deploy') return `${waiter.id}, a ${kindOf(waiter)}, was replaced.`;
    const newer = state.environment(entry)?.open.get(event.data.supersededBy);
    return newer?.request.kind === 'task' ? `${waiter.id} was replaced by the task ${newer.id}.` : undefined;
  }

  function falseSuccess(call: Call): string | undefined {
    const { live, sameVersion, deployment } = call.reply?.body ?? {};
    if (sameVersion && call.route === 'publish' && !deploys(deployment, call))
      return `The caller was told that ${deployment?.id} deploys its version, which it does not.`;
    if (live && (successes.get(live.id)?.kind ?? 'deploy') !== 'deploy')
      return `${live.id} was shown as live, but it is no deploy.`;
    const unearned = shownBy(call).find(({ id, status, version }) => {
      const request = successes.get(id);
      return status === 'succeeded' && (!request || (request.version ?? null) !== version);
    });
    return unearned && `${unearned.id} was shown as a success of ${unearned.version}, which it was not.`;
  }

  function falseCertainty(): Finding | undefined {
    const acknowledged = new Map<string, number>();
    const learn = ({ project, revision }: Deployment): void =>
      void acknowledged.set(project, Math.max(revision, acknowledged.get(project) ?? -1));
    return inRealTime(calls, learn, (call) => {
      const { project, environment = '', reply } = call;
      const { live, current, liveUncertain } = reply?.body ?? {};
      if (liveUncertain !== null) return undefined;
      const liveId = live?.id ?? NOTHING_LIVE;
      const change = changes.get(`${environmentKey({ project, environment })} ${liveId}`);
      // While it runs, the answer itself shows that the target is changing.
      if (!change || change.deploymentId === current?.id) return undefined;
      const seen = Math.max(
        acknowledged.get(project) ?? -1,
        ...shownBy(call).map(({ revision }) => revision),
      );
      if (seen < change.revision) return undefined;
      return `It shows ${liveId} as certainly live, after ${change.deploymentId} may have changed the target.`;
    });
  }

  return {
    event(entry) {
      if (calls.length > 0) follow(entry);
      return wronglyReplaced(entry);
    },
    end: () => firstFault(calls, falseSuccess) ?? falseCertainty(),
  };
};

function deploys(deployment: Deployment | undefined, { version, from }: Call): boolean {
  // A promotion need not name its version.
  const isUnnamed = from !== undefined && version === undefined;
  return deployment?.kind === 'deploy' && (isUnnamed || deployment.version === version);
}
