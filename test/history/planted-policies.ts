import type { ClientHistory } from '../../src/guarantees/index.js';
import { checkGuarantees } from '../support/guarantees.js';
import { claimed, type Line, log, of, queued } from './planted-faults.js';

/* Short ways to write a log with policies. A deployment's fence is the second of its claim. */

export const inControl = { project: null, environment: null };

export const policy = (fields: object, { at = 0, name = 'rules', revision = 1 } = {}): Line => [
  at,
  'PolicySet',
  { name, revision, project: '*', environment: 'production', ...fields },
  inControl,
];
export const cites = { policies: [{ name: 'rules', revision: 1 }] };

export const within = (more: object, lines: Line[]) =>
  lines.map(([at, type, data, rest]): Line => [at, type, data, { ...rest, ...more }]);

/** A request that is granted at once, under the policies that it cites. */
export function granted(at: number, id: string, request: any = {}): Line[] {
  const { policies, runBy = 'caller' } = { ...cites, ...request };
  return [
    claimed(at, id, at, { ...request, policies })[0]!,
    of(at, 'Claimed', id, { fence: at, runBy, policies }),
  ];
}
export const waits = (at: number, id: string, request = {}) => queued(at, id, { ...cites, ...request });
export const turn = (at: number, id: string, terms = {}) =>
  of(at, 'Claimed', id, { fence: at, runBy: 'caller', ...cites, ...terms });

/** A deployment that no policy covers, and that succeeds a second later. */
export const wentOut = (at: number, id: string, request = {}) => [
  ...claimed(at, id, at, request),
  of(at + 1, 'Succeeded', id),
];

/** What is wrong, the log, what the checker must say of it, and the client history. */
export function testPolicyFaults(faults: [string, Line[], string, ClientHistory?][]) {
  for (const [what, lines, message, history] of faults) {
    test(`"Policy holds" catches ${what}`, () => {
      expect(checkGuarantees(log(...lines), history)).toMatchObject([
        { guarantee: 'Policy holds', message: expect.stringContaining(message) },
      ]);
    });
  }
}
