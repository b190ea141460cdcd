import type { CallToolResult } from '@modelcontextprotocol/server';
import { type Deployment, ShiplockError } from '../client/index.js';
import { who } from '../wording/index.js';
import { type Advice, adviceOnOutage } from './advice.js';

const BRIEF_FIELDS = [
  'id',
  'project',
  'environment',
  'kind',
  'status',
  'version',
  'actor',
  'waitingFor',
  'workers',
  'progress',
  'error',
  'url',
  'runUrl',
  'reason',
  'approval',
  'promotedFrom',
  'rollbackTo',
  'supersededBy',
  'lateResult',
  'requestedAt',
  'lastHeartbeatAt',
  'endedAt',
] as const;

/** The part of a deployment that is worth an agent's context. */
export function brief(deployment: Deployment): Partial<Deployment> & { requestedBy: string } {
  const fields = Object.fromEntries(
    BRIEF_FIELDS.filter((field) => deployment[field] !== null).map((field) => [field, deployment[field]]),
  );
  return { ...fields, requestedBy: who(deployment) };
}

export function answer(advice: Advice, facts: object): CallToolResult {
  const structuredContent = { ...advice, ...facts };
  return {
    content: [advice.message, JSON.stringify(structuredContent)].map((text) => ({ type: 'text', text })),
    structuredContent,
  };
}

/**
 * Gives a call one deadline, for all its requests and retries. An outage gets advice too: as a bare error, it would
 * have nothing to keep the agent from repairing the app.
 */
export async function answerWithin(
  { seconds, cancelled, writes = false }: { seconds: number; cancelled: AbortSignal; writes?: boolean },
  call: (signal: AbortSignal) => Promise<CallToolResult>,
): Promise<CallToolResult> {
  const deadline = AbortSignal.timeout(seconds * 1000);
  const unavailable = (mayHavePublished: boolean, detail: string): CallToolResult => ({
    ...answer(adviceOnOutage(mayHavePublished), { detail }),
    isError: true,
  });
  try {
    return await call(AbortSignal.any([cancelled, deadline]));
  } catch (error) {
    if (deadline.aborted) return unavailable(writes, `Shiplock gave no answer within ${seconds} s.`);
    if (error instanceof ShiplockError && error.passing)
      return unavailable(error.outcomeUnknown, error.message);
    throw error;
  }
}
