import { type ClientHistory, type Guarantee } from '../../src/guarantees/index.js';
import { checkGuarantees } from '../support/guarantees.js';

/* Short ways to write a log and what clients saw, for the tests of the checkers. */

export const START = Date.parse('2027-03-01T12:00:00Z');
export const PLACE = { project: 'shop', environment: 'production' };
export type Line = [seconds: number, type: string, data: object, more?: object];

export function log(...lines: Line[]) {
  const revisions = new Map<string, number>();
  return lines.map(([seconds, type, data, more]) => {
    const at = new Date(START + seconds * 1000).toISOString();
    const event: any = {
      v: 2,
      type,
      at,
      requestId: `req-${seconds}`,
      principal: 'ci',
      ...PLACE,
      data,
      ...more,
    };
    const stream =
      event.project === null ? 'control' : type.startsWith('Locks') ? 'locks' : `project-${event.project}`;
    const revision = (revisions.get(stream) ?? -1) + 1;
    revisions.set(stream, revision);
    return { stream, revision, event };
  });
}

export const asked = (at: number, deploymentId: string | null, request = {}): Line => [
  at,
  'PublishRequested',
  { deploymentId, runBy: 'caller', kind: 'deploy', leaseSeconds: 300, ...request },
];
export const of = (at: number, type: string, deploymentId: string, data = {}, more = {}): Line => [
  at,
  `Deployment${type}`,
  { deploymentId, ...data },
  more,
];
export const claimed = (at: number, id: string, fence: number, request: any = {}) => [
  asked(at, id, request),
  of(at, 'Claimed', id, { fence, runBy: request.runBy ?? 'caller' }),
];
export const queued = (at: number, id: string, request = {}) => [
  asked(at, id, request),
  of(at, 'Queued', id),
];
export const rejected = (at: number, deploymentId: string, request = {}): Line[] => [
  asked(at, null, request),
  [at, 'PublishRejected', { code: 'publish_in_progress', blockedBy: { deploymentId } }],
];

export const held = claimed(0, 'a', 1);
export const done = [...held, of(5, 'Succeeded', 'a')];
export const silent = { reason: 'silent' };
export const resumed = { resumedAt: new Date(START + 400_000).toISOString() };

export const running = {
  ...PLACE,
  id: 'a',
  kind: 'deploy',
  version: null,
  fence: 1,
  revision: 1,
  status: 'running',
  endedAt: null,
};
export const succeeded = {
  ...running,
  revision: 2,
  status: 'succeeded',
  endedAt: '2027-03-01T12:00:05.000Z',
};
export function call(route: string, sentAt: number, status: number, body: object, more = {}): any {
  return { route, ...PLACE, deploymentId: 'a', sentAt, reply: { at: sentAt + 1, status, body }, ...more };
}
export const token = { claimToken: 'secret' };
export const granted = call('publish', 0, 201, { granted: true, deployment: running, ...token });
export const completed = call(
  'complete',
  10,
  200,
  { deployment: succeeded },
  { ...token, outcome: 'succeeded' },
);
export const refused = (code: string) => call('publish', 5, 409, { code, requestId: 'req-1' });
export const lost = call('heartbeat', 5, 409, { code: 'claim_lost', deployment: running }, token);
export const stale = (route: string) => [granted, completed, call(route, 20, 200, { deployment: running })];
export const spell = (deploymentId: string, from: number, until: number) => ({
  ...PLACE,
  deploymentId,
  from,
  until,
});

export const byWorker = { runBy: 'orchestrator' };
export const inFormat1 = (lines: Line[]) =>
  lines.map(([at, type, data, more]): Line => [at, type, data, { ...more, v: 1 }]);

/** What is wrong, the log, the client history, and the revision of the event to blame if there is one. */
export type PlantedFault = [string, Line[], ClientHistory, number?];

export function testCatches(guarantee: Guarantee, faults: PlantedFault[]) {
  for (const [what, lines, history, revision] of faults) {
    test(`"${guarantee}" catches ${what}`, () => {
      const found = checkGuarantees(log(...lines), history).find((each) => each.guarantee === guarantee);
      expect(found).toBeDefined();
      expect(found!.entry?.revision).toBe(revision);
    });
  }
}

/** No checker may find anything in these. */
export function testPasses(histories: [string, Line[], ClientHistory?][]) {
  for (const [what, lines, history] of histories)
    test(`no alarm for ${what}`, () => expect(checkGuarantees(log(...lines), history)).toEqual([]));
}
