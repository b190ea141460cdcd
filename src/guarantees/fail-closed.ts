import { type CheckerFactory, firstFault } from './checker.js';
import { isAcknowledged, isRead } from './client-history.js';

const ANSWER_WITHIN_MS = 5_000;

/** When the store cannot confirm, the answer is 503 within 5 s, and the caller is not told to deploy. */
export const failClosed: CheckerFactory = (_state, { calls, outages = [], slackMs = 0 }) => ({
  end: () =>
    firstFault(calls, (call) => {
      const { reply, sentAt } = call;
      if (!reply || isRead(call)) return undefined;
      const { status, body } = reply;
      if (status >= 500 && status !== 503) return `The answer was ${status}, not 503.`;
      if (status >= 300 && (body.granted || body.claimToken)) return `A ${status} told the caller to deploy.`;
      const tookMs = reply.at - sentAt;
      if (status === 503 && tookMs > ANSWER_WITHIN_MS + slackMs) return `The 503 took ${tookMs} ms.`;
      const decided =
        isAcknowledged(call) || status === 409 || status === 423 || body.code === 'policy_denied';
      if (decided && outages.some(({ from, until }) => from <= sentAt && reply.at <= until))
        return `The answer was ${status} while the store could confirm nothing.`;
      return undefined;
    }),
});
