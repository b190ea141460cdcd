import { stringify } from 'safe-stable-stringify';
import type { OpenDeployment } from '../log-state.js';

type Request = OpenDeployment['request'];

/** For anything older, the checker believes what the request recorded. */
const SUCCESSES_KEPT = 100;

export interface Success {
  readonly id: string;
  readonly version: string;
  readonly fence: number;
  readonly metadata: number;
  /** In steady time. */
  readonly at: number;
  isLeftBehind: boolean;
}

/** A deployment with no version is a version of its own, and a rollback to it is that version again. */
export function versionKey({ version, rollbackTo, deploymentId }: Request): string {
  return version === undefined ? `id ${rollbackTo ?? deploymentId}` : `version ${version}`;
}

/** Metadata can be large, so only this is kept. Two that collide can hide a fault, but never raise an alarm. */
export function metadataChecksum({ metadata }: Request): number {
  const text = stringify(metadata ?? {});
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum = (Math.imul(sum, 31) + text.charCodeAt(index)) | 0;
  return sum;
}

/** What has gone out to one environment. */
export class TargetHistory {
  /** Unless something has failed, or destroyed it, since. */
  live: Success | undefined;
  destroyedAtFence = 0;
  /** The revision of the latest request that has started to change the target. */
  latestStartedRequest = -1;
  /** Successes up to this fence are forgotten. */
  forgottenUpTo = -1;
  /** The oldest first. */
  private readonly successes: Success[] = [];

  successesOf(version: string | undefined): Success[] {
    return this.successes.filter((success) => success.version === version);
  }

  find(id: string | undefined): Success | undefined {
    return this.successes.find((success) => success.id === id);
  }

  started({ request, requested }: OpenDeployment, fence: number): void {
    if (request.kind === 'task') return;
    this.latestStartedRequest = Math.max(this.latestStartedRequest, requested.revision);
    if (request.kind === 'destroy') this.destroyedAtFence = fence;
    if (!request.rollbackTo) return;
    const target = this.successes.findLastIndex(({ version }) => version === versionKey(request));
    for (const later of this.successes.slice(target + 1)) later.isLeftBehind = true;
  }

  /** For a deployment that had started. */
  ended({ id, request }: OpenDeployment, fence: number, succeededAt: number | undefined): void {
    if (request.kind === 'task') return;
    this.live = undefined;
    if (request.kind === 'destroy' || succeededAt === undefined) return;
    const [version, metadata] = [versionKey(request), metadataChecksum(request)];
    this.live = { id, version, fence, metadata, at: succeededAt, isLeftBehind: false };
    if (this.successes.push(this.live) > SUCCESSES_KEPT) this.forgottenUpTo = this.successes.shift()!.fence;
  }
}
