import { LRUCache } from 'lru-cache';
import type { Queryable } from '../../database/database.js';
import { FreshCopy } from '../../runtime/fresh-copy.js';
import { serialLoader } from '../../runtime/serial-loader.js';
import { byDeadline, newDeadline } from '../http/deadline.js';
import { readSessions, type StoredSession } from './session-table.js';

const MOST_SESSIONS = 10_000;

interface Entry<Session> {
  readonly copy: FreshCopy;
  session?: Session | undefined;
}

/** This replica's copies of the sessions that are in use, each at most a second old. */
export class SessionCache<Session> {
  private readonly entries = new LRUCache<string, Entry<Session>>({ max: MOST_SESSIONS });
  // One query at a time, so that a flood of made-up tokens takes one connection.
  private readonly load = serialLoader(
    (hashes) => readSessions(this.database, hashes),
    ({ tokenHash }) => tokenHash,
  );

  constructor(
    private readonly database: Queryable,
    private readonly open: (stored: StoredSession) => Session | undefined,
  ) {}

  async get(tokenHash: string): Promise<Session | undefined> {
    const entry = this.entries.get(tokenHash) ?? this.add(tokenHash);
    await entry.copy.whenFresh();
    // A terminal's token is unknown until a person has confirmed its code, and must work straight after.
    if (!entry.session) this.forget(tokenHash);
    return entry.session;
  }

  forget(tokenHash: string): void {
    this.entries.delete(tokenHash);
  }

  private add(tokenHash: string): Entry<Session> {
    const entry: Entry<Session> = {
      copy: new FreshCopy(async () => {
        const readAt = performance.now();
        const stored = await byDeadline(this.load(tokenHash), newDeadline());
        entry.session = stored && this.open(stored);
        return readAt;
      }),
    };
    this.entries.set(tokenHash, entry);
    return entry;
  }
}
