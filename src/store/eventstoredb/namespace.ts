import type { RecordedEvent } from '@eventstore/db-client';
import type { StoredEvent } from '../event-store.js';
import { packPosition } from './positions.js';

export type LogRecord = Pick<RecordedEvent, 'id' | 'type' | 'streamId' | 'revision' | 'position'> & {
  readonly data: unknown;
};

/** One installation's streams on a server that others use too. */
export class Namespace {
  readonly prefix: string;
  /** Holds the store's identity and restore marks. It is no part of the log that Shiplock's readers see. */
  readonly markerStream: string;
  /** Takes the writes that prove a node to be the leader. It is no part of the log either. */
  readonly probeStream: string;
  /** Says where erased events stood. Readers see only the placeholders that are made from it. */
  readonly erasuresStream: string;

  constructor(name: string) {
    this.prefix = `shiplock.${name}.`;
    this.markerStream = `${this.prefix}$store`;
    this.probeStream = `${this.prefix}$probe`;
    this.erasuresStream = `${this.prefix}$erasures`;
  }

  qualify(stream: string): string {
    return this.prefix + stream;
  }

  owns({ streamId }: LogRecord): boolean {
    return (
      streamId.startsWith(this.prefix) &&
      streamId !== this.markerStream &&
      streamId !== this.probeStream &&
      streamId !== this.erasuresStream
    );
  }

  toStored({ id, type, streamId, revision, position, data }: LogRecord): StoredEvent {
    return {
      id,
      type,
      stream: streamId.slice(this.prefix.length),
      revision: Number(revision),
      position: packPosition(position!),
      body: data,
    };
  }
}
