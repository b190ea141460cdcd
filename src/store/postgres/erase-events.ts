import type { Database } from '../../database/database.js';
import { isPlaceholder, placeholder, PLACEHOLDER_TYPE } from '../erased-events.js';
import { readStream } from './queries.js';

const EVENTS_PER_STATEMENT = 1000;

const ERASE = `
  update shiplock.events set type = '${PLACEHOLDER_TYPE}', body = $4
  where stream = $1 and revision >= $2 and revision < $3 and type <> '${PLACEHOLDER_TYPE}'`;

/** Overwrites the rows in short statements, none of which holds up an append. */
export async function eraseEvents(
  database: Database,
  stream: string,
  before: number,
  signal?: AbortSignal,
): Promise<void> {
  const first = await firstUnerased(database, stream);
  const body = JSON.stringify(placeholder(before).body);
  for (let until = before; until > first; until -= EVENTS_PER_STATEMENT) {
    signal?.throwIfAborted();
    await database.query(ERASE, [stream, until - EVENTS_PER_STATEMENT, until, body]);
  }
}

/** An erasure reaches its oldest event last, so a placeholder there vouches for all up to that erasure. */
async function firstUnerased(database: Database, stream: string): Promise<number> {
  for (let revision = 0; ;) {
    const [event] = await readStream(database, stream, revision, 1);
    if (!event || !isPlaceholder(event)) return revision;
    revision = event.body.erasedBefore;
  }
}
