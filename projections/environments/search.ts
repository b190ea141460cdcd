import {
  attentionFor,
  type Conditions as RuleConditions,
  type Failure,
  isInForce,
  type Recovery,
  type WatchedEnvironment,
} from '../../src/domain/index.js';
import type { Conditions } from '../conditions.js';

/** What a list depends on besides the rows. */
export type Present = Pick<RuleConditions, 'now' | 'freezes' | 'recovery'>;

const normalized = (text: string): string => text.toLowerCase().normalize().replace(/\s+/g, ' ');

function wordsOf(deployment: Pick<Failure, 'id' | 'kind' | 'version' | 'actor' | 'principal'>): string {
  const { id, kind, version, actor, principal } = deployment;
  return `${kind === 'deploy' ? '' : kind} ${version || id} by ${actor || principal}`;
}

/** What a list shows of an environment, as one line of text for `search`. */
export function searchText(environment: WatchedEnvironment): string {
  const { project, name, holder, queue, live, liveUncertain, holds, destroyed } = environment;
  const failure = attentionFor(environment);
  const parts = [
    project,
    name,
    holder &&
      `${holder.status === 'claimed' ? 'starting' : 'running'} ${wordsOf(holder)} ${holder.progress ?? ''}`,
    queue.length > 0 && 'queued waiting',
    live && `${wordsOf(live)} ${live.url ?? ''}`,
    liveUncertain ? 'uncertain' : destroyed ? 'destroyed' : live ? 'live' : 'nothing live',
    holds.length > 0 && 'on hold',
    failure && `${failure.reason} ${wordsOf(failure)}`,
  ];
  return normalized(parts.filter(Boolean).join(' '));
}

/** The SQL that finds the rows for which `isLiveFromBeforeRecovery` holds. */
export const isLiveFromBefore = ({ fenceFloor }: Recovery, where: Conditions): string =>
  `live_fence < ${where.parameter(fenceFloor)}`;

/** Narrows to the environments that show every word of `search`. */
export function narrowToSearch(
  where: Conditions,
  search: string | undefined,
  { now, freezes, recovery }: Present,
): void {
  const words = normalized(search ?? '').split(/[ *]/);
  for (const word of new Set(words.filter(Boolean))) {
    // No row holds its freezes, or that a recovery has made it uncertain.
    const tests = freezes
      .filter((freeze) => normalized(`frozen ${freeze.reason}`).includes(word) && isInForce(freeze, now))
      .map(
        ({ project, environment }) =>
          `(${where.like('project', project)} and ${where.like('environment', environment)})`,
      );
    if (recovery && 'uncertain'.includes(word)) tests.push(isLiveFromBefore(recovery, where));
    where.add(`(${[`strpos(search_text, ${where.parameter(word)}) > 0`, ...tests].join(' or ')})`);
  }
}
