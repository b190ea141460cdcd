import { z } from 'zod';
import type { Deployment, Environment, ShiplockError } from '../client/index.js';
import { sentence, whyRejected, whyUncertain } from '../wording/index.js';

/**
 * What happened and what to do about it. An agent acts on the message, so it holds only Shiplock's own words and ids;
 * what others wrote stays in the fields beside it.
 */
export const Advice = z.object({
  result: z.string(),
  nextAction: z.enum(['wait', 'none', 'publish_again', 'rename', 'investigate', 'ask_user']),
  message: z.string(),
  published: z
    .boolean()
    .optional()
    .describe('Whether your version has gone out. Absent where Shiplock cannot know.'),
});
export type Advice = z.infer<typeof Advice>;

export const NOT_THE_APP = 'Nothing is wrong with the app: change nothing';
export const NO_WORKER = 'No worker is connected for this environment, so there may be nothing to start it.';

export function waitFor(id: string): string {
  return `Call wait_for_deployment with deploymentId ${id}, and with your version if you have one.`;
}

/** A task or a destroy can carry a version too, but puts none live. */
export function deploysVersion(deployment: Deployment, version: string | undefined): boolean {
  return deployment.kind === 'deploy' && deployment.version === version;
}

export function isCertainlyLive({ live, liveUncertain }: Environment, version: string | undefined): boolean {
  return live !== null && !liveUncertain && deploysVersion(live, version);
}

const FROZEN = `Deploys to this environment are frozen. ${NOT_THE_APP}, and tell the user.`;

export const DO_NOT_GO_ROUND =
  'Do not try to go round this: not with another environment, token, tool or wording of the request, and not by ' +
  'deploying to the target yourself.';

export const POLICY_REFUSED = `A policy of this organisation does not allow it; \`denial\` says which, and why. ${NOT_THE_APP}. ${DO_NOT_GO_ROUND} Tell the user.`;

export function adviceOnRefusal({ code }: ShiplockError): Advice {
  const refused = (result: string, nextAction: Advice['nextAction'], why: string): Advice => ({
    result,
    nextAction,
    published: false,
    message: `Your version was not published. ${why}`,
  });
  if (code === 'environment_frozen') return refused('frozen', 'ask_user', FROZEN);
  if (code === 'policy_denied') return refused(code, 'ask_user', POLICY_REFUSED);
  const why = sentence(whyRejected(code));
  return code === 'slug_taken'
    ? refused(code, 'rename', `${why} Choose another slug, and change nothing else.`)
    : refused(code, 'wait', `${why} Change nothing, and try again later.`);
}

export const BUSY_LOCK: Advice = {
  result: 'in_progress',
  nextAction: 'wait',
  published: false,
  message: `Your version was not published, because a deployment elsewhere has a lock that it needs. ${NOT_THE_APP}, and try again later.`,
};

export const KEPT_BY_HOLD =
  'A deployment elsewhere did not succeed, and keeps the lock until a person releases its hold.';

export const KEPT_LOCK: Advice = {
  result: 'in_progress',
  nextAction: 'ask_user',
  published: false,
  message: `Your version was not published, because it needs a lock. ${KEPT_BY_HOLD} ${NOT_THE_APP}, and tell the user.`,
};

export function adviceOnOutage(mayHavePublished: boolean): Advice {
  const next = mayHavePublished
    ? 'The publish may have been accepted, so call check_status with your version before publishing again.'
    : 'Make the same call again later.';
  return {
    result: 'unavailable',
    nextAction: 'wait',
    message: `Shiplock is unavailable. ${NOT_THE_APP}. ${next}`,
  };
}

export function adviceOnEnvironment(state: Environment, version: string | undefined): Advice {
  const advice = adviceOnActivity(state);
  if (state.liveUncertain) {
    const message = `What is live is uncertain: ${whyUncertain(state)}. ${advice.message}`;
    return { ...advice, message };
  }
  if (version === undefined) return advice;
  const published = isCertainlyLive(state, version);
  return {
    ...advice,
    published,
    message: `Your version is ${published ? '' : 'not '}live. ${advice.message}`,
  };
}

function adviceOnActivity({ current, queue, freezes }: Environment): Advice {
  if (!current && freezes.length > 0) return { result: 'frozen', nextAction: 'ask_user', message: FROZEN };
  // A request that waits for approval is in no one's way.
  const ahead = current ?? queue.find(({ waitingFor }) => waitingFor !== 'approval');
  if (!ahead) {
    const unapproved = queue.length > 0 ? " The requests in `queue` wait for a person's approval." : '';
    return { result: 'free', nextAction: 'none', message: `No publish is running.${unapproved}` };
  }
  const activity =
    ahead.workers === 'none' ? `A deployment is waiting. ${NO_WORKER}` : 'A deployment is under way.';
  return { result: 'busy', nextAction: 'wait', message: `${activity} ${waitFor(ahead.id)}` };
}
