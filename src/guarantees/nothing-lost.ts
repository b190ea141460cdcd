import { RejectionCode } from '../contract/index.js';
import type { AnyEvent, EventOf } from '../domain/index.js';
import { type CheckerFactory, firstFault } from './checker.js';
import { type Call, isAcknowledged } from './client-history.js';
import { subjectOf } from './log-state.js';

/** What was acknowledged is durable. Every publish request that was decided is in the log with its outcome. */
export const nothingLost: CheckerFactory = (state, { calls = [] }) => {
  const missing = new Set(calls.flatMap((call) => receipt(call) ?? []));
  return {
    event(entry) {
      const { event, revision } = entry;
      if (missing.size > 0) {
        missing.delete(`${subjectOf(event)} at revision ${revision}`);
        if (event.type === 'PublishRejected') missing.delete(`the refusal of request ${event.requestId}`);
      }
      const previous = state.previous(entry);
      const erased = state.erasing.get(entry.stream);
      if (erased !== undefined && event.type !== 'ProjectErased') return unrecorded(entry.stream);
      const expected = (previous?.revision ?? erased ?? -1) + 1;
      if (revision !== expected) return `Revision ${revision} stands where revision ${expected} should.`;
      if (previous?.event.type === 'PublishRequested') {
        return isOutcomeOf(previous.event, event)
          ? undefined
          : { message: 'The request is not followed by its outcome.', entry: previous };
      }
      const isOutcome = event.type === 'PublishRejected' || event.type === 'DeploymentQueued';
      return isOutcome ? 'The outcome follows no request.' : undefined;
    },
    end() {
      const [erasing] = state.erasing.keys();
      if (erasing) return { message: unrecorded(erasing) };
      for (const { last } of state.streams.values()) {
        if (last.event.type === 'PublishRequested')
          return { message: 'The stream ends with a request that has no outcome.', entry: last };
      }
      return firstFault(calls, (call) => {
        const promised = receipt(call);
        return promised && missing.has(promised) ? `The log lacks ${promised}.` : undefined;
      });
    },
  };
};

function unrecorded(stream: string): string {
  return `Events of ${stream} were erased, and no event records that.`;
}

/** What the log must hold, given the reply. */
function receipt(call: Call): string | undefined {
  const { deployment, code, requestId } = call.reply?.body ?? {};
  if (isAcknowledged(call)) return deployment && `${deployment.id} at revision ${deployment.revision}`;
  // A policy also refuses starts and approvals, whose repeats are not recorded.
  const isRequest = call.route === 'publish' || call.route === 'rollback';
  return isRequest && RejectionCode.safeParse(code).success
    ? `the refusal of request ${requestId}`
    : undefined;
}

function isOutcomeOf(request: EventOf<'PublishRequested'>, event: AnyEvent): boolean {
  if (event.requestId !== request.requestId || event.environment !== request.environment) return false;
  if (request.data.deploymentId === null) return event.type === 'PublishRejected';
  const accepts = event.type === 'DeploymentClaimed' || event.type === 'DeploymentQueued';
  return accepts && event.data.deploymentId === request.data.deploymentId;
}
