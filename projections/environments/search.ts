import sql, { type Sql } from 'sql-template-tag';
import {
  attentionFor,
  type Conditions,
  type Failure,
  isInForce,
  type Recovery,
  type WatchedEnvironment,
} from '../../src/domain/index.js';
import { allOf, anyOf, matches } from '../sql.js';

/** What a list depends on besides the rows. */
export type Present = Pick<Conditions, 'now' | 'freezes' | 'recovery'>;

const normalized = (text: string): string => text.toLowerCase().normalize().replace(/\s+/g, ' ');

function wordsOf(deployment: Pick<Failure, 'id' | 'kind' | 'version' | 'actor' | 'principal'>): string {
  const { id, kind, version, actor, principal } = deployment;
  return `${kind === 'deploy' ? '' : kind} ${version || id} by ${actor ?? ''} ${principal}`;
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
export const isLiveFromBefore = ({ fenceFloor }: Recovery): Sql => sql`live_fence < ${fenceFloor}`;

/** The environments that show every word of `search`. */
export function matchesSearch(search = '', { now, freezes, recovery }: Present): Sql {
  const showsWord = (word: string): Sql =>
    anyOf(
      sql`strpos(search_text, ${word}) > 0`,
      // No row holds its freezes, or that a recovery has made it uncertain.
      ...freezes
        .filter((freeze) => normalized(`frozen ${freeze.reason}`).includes(word) && isInForce(freeze, now))
        .map((freeze) =>
          allOf(matches('project', freeze.project), matches('environment', freeze.environment)),
        ),
      recovery && 'uncertain'.includes(word) && isLiveFromBefore(recovery),
    );
  const words = new Set(normalized(search).split(/[ *]/).filter(Boolean));
  return allOf(...[...words].map(showsWord));
}
