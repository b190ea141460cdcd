import { environmentKey } from '../../collections/environment-key.js';
import type { EventData, Kind, PolicyRef } from '../../contract/index.js';
import type { AnyEvent, EventOf } from '../../domain/index.js';
import { fits } from '../fits.js';
import { CONTROL_LAG_MS, steadyTime } from '../log-state.js';

export type StoredPolicy = EventData<'PolicySet'>;

export interface Subject {
  readonly project: string;
  readonly environment: string;
  readonly kind: Kind;
}

/** A policy, from one change until another. A change goes by the revision of its first event. */
interface Version {
  readonly policy: StoredPolicy;
  readonly from: number;
  until: number;
}

interface Change {
  readonly revision: number;
  readonly event: AnyEvent;
  readonly replaced: Version[];
}

/** The policies in force, and the earlier ones by which a replica may still be deciding. */
export class PolicyHistory {
  /** The latest change that every replica must know of by now. */
  settled = 0;
  private latest: Change | undefined;
  private readonly unsettled: Change[] = [];
  private readonly current = new Map<string, Version>();
  private readonly versions = new Set<Version>();
  /** Spares each decision a pass over thousands of policies. */
  private readonly byEnvironment = new Map<string, Version[]>();

  record(event: AnyEvent): void {
    if (event.type === 'PolicySet' || event.type === 'PolicyRemoved') this.change(event);
    for (let oldest; (oldest = this.unsettled[0]); this.unsettled.shift()) {
      if (steadyTime(event) - steadyTime(oldest.event) <= CONTROL_LAG_MS) return;
      this.settled = oldest.revision;
      this.byEnvironment.clear();
      for (const version of oldest.replaced.splice(0)) this.versions.delete(version);
    }
  }

  /**
   * The policies that a decision records, or else what is wrong with them. They must be all that covered the subject at
   * one moment, which is no earlier than the revision `known`.
   */
  applied(subject: Subject, recorded: readonly PolicyRef[] = [], known = 0): StoredPolicy[] | string {
    const covering = this.covering(subject);
    const cited: Version[] = [];
    for (const { name, revision } of recorded) {
      const version = covering.find(({ policy }) => policy.name === name && policy.revision === revision);
      if (!version) return `cites revision ${revision} of the policy "${name}", which was not in force there`;
      cited.push(version);
    }
    const earliest = Math.max(this.settled, known, ...cited.map(({ from }) => from));
    const outdated = cited.find(({ until }) => until <= earliest);
    if (outdated) return `cites the policy "${outdated.policy.name}" as it was before a change`;

    const others = covering.filter((version) => !cited.includes(version));
    const leftOutAt = (moment: number): Version | undefined =>
      others.find(({ from, until }) => from <= moment && moment < until);
    // Only the end of a policy can excuse its absence.
    const laterMoments = others
      .map(({ until }) => until)
      .filter((moment) => moment > earliest && moment < Math.min(...cited.map(({ until }) => until)));
    const leftOut = leftOutAt(earliest);
    return leftOut && laterMoments.every(leftOutAt)
      ? `left out the policy "${leftOut.policy.name}", which was in force`
      : cited.map(({ policy }) => policy);
  }

  /** The policies that have covered a subject since the given change, or longer, and still do. */
  inForceSince(change: number, subject: Subject): StoredPolicy[] {
    return this.covering(subject)
      .filter(({ from, until }) => from <= change && until === Infinity)
      .map(({ policy }) => policy);
  }

  private covering(subject: Subject): Version[] {
    const { project, environment, kind } = subject;
    const versions =
      this.byEnvironment.get(environmentKey(subject)) ??
      [...this.versions].filter(
        ({ policy }) => fits(policy.project, project) && fits(policy.environment, environment),
      );
    if (this.versions.size > 0) this.byEnvironment.set(environmentKey(subject), versions);
    return versions.filter(({ policy }) => policy.kinds?.includes(kind) ?? true);
  }

  private change(event: EventOf<'PolicySet' | 'PolicyRemoved'>): void {
    const { name, revision } = event.data;
    this.byEnvironment.clear();
    // A file of policies takes effect all at once.
    if (this.latest?.event.requestId !== event.requestId || this.latest.event.at !== event.at) {
      this.latest = { revision, event, replaced: [] };
      this.unsettled.push(this.latest);
    }
    const before = this.current.get(name);
    if (before) {
      before.until = this.latest.revision;
      this.latest.replaced.push(before);
      this.current.delete(name);
    }
    if (event.type === 'PolicyRemoved') return;
    const version = { policy: event.data, from: this.latest.revision, until: Infinity };
    this.current.set(name, version);
    this.versions.add(version);
  }
}
