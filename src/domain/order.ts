import type { Outdated } from '../contract/index.js';
import { changesTarget, type DeploymentState, type ShownNumber } from './deployment.js';
import type { EventOf, FormatVersion } from './events.js';

/*
 * Keeps an older pipeline from going over a newer one. Each counter has a floor: lower numbers are outdated.
 *
 * Requests of format 1 had no counter. They share the INHERITED one, whose floor moves as it did then: up with a
 * success, and away with an override. It binds every counter, until the first to deploy adopts it.
 */

/** Beyond this, the counter that has gone unused for longest is forgotten. */
const MAX_COUNTERS = 100;

/** No request can name it. The unnamed counter is null. */
export const INHERITED = '';

interface Floor {
  readonly sequence: number;
  /** The deployment that set it. */
  readonly setBy: string;
  /** A rollback outdates the number itself, and not only those below it. */
  readonly isRollback: boolean;
  /** The latest other deployment that has started since. The number can then not be run again. */
  readonly overtakenBy: string | null;
}

export interface Counter extends ShownNumber {
  readonly floor: Floor | null;
}

/** The one that has gone unused for longest comes first. */
export type Counters = readonly Counter[];

/** A request or a deployment, as far as the order looks at it. */
export interface Numbered {
  readonly sequence: number | null;
  readonly counter: string | null;
  readonly internal?: { readonly format?: FormatVersion };
}

function find(counters: Counters, name: string | null): Counter | undefined {
  return counters.find((counter) => counter.name === name);
}

/** Once the inherited counter has been adopted, what belonged to it belongs to the unnamed one. */
function presentName(counters: Counters, name: string | null): string | null {
  return name === INHERITED && !find(counters, INHERITED) ? null : name;
}

function counterOf(counters: Counters, { counter, internal }: Numbered): string | null {
  return presentName(counters, internal?.format === 1 ? INHERITED : counter);
}

/** Changes one counter, which then counts as the most recently used. */
function put(counters: Counters, counter: Counter): Counters {
  const others = counters.filter(({ name }) => name !== counter.name);
  // Refused requests leave counters with no floor, and must not push out one that protects something.
  const forgotten =
    others.length < MAX_COUNTERS ? undefined : (others.find(({ floor }) => !floor) ?? others[0]);
  return [...others.filter((other) => other !== forgotten), counter];
}

function show(counters: Counters, name: string | null, sequence: number): Counters {
  const { highestShown = sequence, floor = null } = find(counters, name) ?? {};
  return put(counters, { name, highestShown: Math.max(highestShown, sequence), floor });
}

/** `atLeast` says whether a floor of the same number is replaced too. */
function raise(counters: Counters, name: string | null, floor: Floor, atLeast = false): Counters {
  const { highestShown = floor.sequence, floor: present } = find(counters, name) ?? {};
  if (present && (atLeast ? present.sequence > floor.sequence : present.sequence >= floor.sequence))
    return counters;
  return put(counters, { name, highestShown: Math.max(highestShown, floor.sequence), floor });
}

function floorAt(sequence: number, { id, rollbackTo }: DeploymentState): Floor {
  return { sequence, setBy: id, isRollback: rollbackTo !== null, overtakenBy: null };
}

export function countersAfterRequest(counters: Counters, { v, data }: EventOf<'PublishRequested'>): Counters {
  if (data.sequence === undefined) return counters;
  return show(counters, v === 1 ? INHERITED : (data.counter ?? null), data.sequence);
}

export function shownNumbers(counters: Counters): ShownNumber[] {
  return counters.map(({ name, highestShown }) => ({ name, highestShown }));
}

/** `waiters` are those that remain. `format` is that of the event. */
export function countersAfterGrant(
  before: Counters,
  granted: DeploymentState,
  waiters: readonly DeploymentState[],
  format: FormatVersion,
): Counters {
  let counters = before;
  if (format === 1 && granted.override !== null) {
    // In format 1 an override was the way to restart numbering.
    const kept = granted.rollbackTo
      ? before.map(({ highestShown }) => highestShown)
      : [granted, ...waiters].flatMap(({ sequence }) => sequence ?? []);
    counters = kept.reduce<Counters>((shown, sequence) => show(shown, INHERITED, sequence), []);
  }
  for (const { name, highestShown } of granted.internal.outdates?.numbers ?? [])
    counters = raise(counters, presentName(counters, name), floorAt(highestShown, granted), true);
  return counters;
}

export function countersAfterStart(
  before: Counters,
  started: DeploymentState,
  format: FormatVersion,
): Counters {
  if (before.length === 0 || !changesTarget(started)) return before;
  const { id, sequence } = started;
  const name = counterOf(before, started);
  const counters =
    sequence === null || format === 1
      ? before
      : raise(name === INHERITED ? before : adoptInherited(before, name), name, floorAt(sequence, started));
  return counters.map((counter) => {
    const { floor } = counter;
    const isItsOwn = counter.name === name && floor?.sequence === sequence;
    return !floor || isItsOwn ? counter : { ...counter, floor: { ...floor, overtakenBy: id } };
  });
}

export function countersAfterSuccess(counters: Counters, succeeded: DeploymentState): Counters {
  if (succeeded.sequence === null || counterOf(counters, succeeded) !== INHERITED) return counters;
  return raise(counters, INHERITED, floorAt(succeeded.sequence, succeeded), true);
}

function adoptInherited(before: Counters, adopter: string | null): Counters {
  const inherited = find(before, INHERITED);
  if (!inherited) return before;
  return [null, adopter].reduce<Counters>(
    (counters, name) => {
      const shown = show(counters, name, inherited.highestShown);
      return inherited.floor ? raise(shown, name, inherited.floor) : shown;
    },
    before.filter((counter) => counter !== inherited),
  );
}

/**
 * Why `request` may not run, if it may not. `rivals` are the deployments that it would follow or replace, which
 * count although they may not have started.
 */
export function findOutdated(
  counters: Counters,
  request: Numbered,
  rivals: readonly DeploymentState[] = [],
): Outdated | undefined {
  const { sequence, counter } = request;
  if (sequence === null) return undefined;
  const name = counterOf(counters, request);
  const because = (cause: Outdated['cause'], newerSequence: number, deploymentId: string): Outdated => ({
    cause,
    sequence,
    newerSequence,
    counter,
    deploymentId,
  });
  const changing = rivals.filter(changesTarget);
  const isComparable = (rival: DeploymentState): boolean =>
    [name, INHERITED].includes(counterOf(counters, rival));

  const [newer] = changing
    .filter((rival) => isComparable(rival) && (rival.sequence ?? -1) > sequence)
    .sort((left, right) => (right.sequence ?? 0) - (left.sequence ?? 0));
  if (newer) return because('newer', newer.sequence ?? sequence, newer.id);

  for (const { name: owner, floor } of counters.filter(
    (each) => each.name === name || each.name === INHERITED,
  )) {
    if (!floor || sequence > floor.sequence) continue;
    if (floor.isRollback) return because('rollback', floor.sequence, floor.setBy);
    if (sequence < floor.sequence)
      return because(owner === INHERITED ? 'inherited' : 'newer', floor.sequence, floor.setBy);
    // A re-run must not take the place of a hotfix that still waits, either.
    const other =
      floor.overtakenBy ?? changing.find((rival) => !isComparable(rival) || rival.sequence === null)?.id;
    if (other) return because('rerun', floor.sequence, other);
  }
  return undefined;
}
