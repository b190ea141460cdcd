import { EVENT_DATA } from '../src/contract/index.js';
import { type AnyEvent, FORMAT_VERSION } from '../src/domain/index.js';

export class UnreadableEventError extends Error {
  override readonly name = 'UnreadableEventError';
}

/** Refuses an event that this release does not know: skipping one could hand out a claim that is held. */
export function readEvent(stored: { stream: string; revision: number; body: unknown }): AnyEvent {
  const { v, type } = (stored.body ?? {}) as { v?: unknown; type?: unknown };
  if ((v === 1 || v === FORMAT_VERSION) && typeof type === 'string' && Object.hasOwn(EVENT_DATA, type))
    return stored.body as AnyEvent;
  if (typeof v !== 'number' || typeof type !== 'string')
    throw new UnreadableEventError(
      `Event ${stored.revision} of stream ${stored.stream} is damaged: it has no type or no format. Restore a backup.`,
    );
  throw new UnreadableEventError(
    `Event ${stored.revision} of stream ${stored.stream} is a ${JSON.stringify(type)} of format ${JSON.stringify(v)}, ` +
      `which this release (format ${FORMAT_VERSION}) cannot read. Upgrade Shiplock.`,
  );
}
