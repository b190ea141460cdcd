/*
 * An erased event leaves a placeholder, which has its stream, revision and place in the log, and none of its content.
 * So the log has no gaps, and every other event keeps its number. A stream is erased from its newest event backwards:
 * once a reader has met a placeholder, it meets only placeholders up to the event that records the erasure.
 */

export const PLACEHOLDER_TYPE = 'EventErased';

export interface Placeholder {
  readonly type: typeof PLACEHOLDER_TYPE;
  /** `erasedBefore` is the revision of the event that records the erasure. */
  readonly body: { readonly erasedBefore: number };
}

interface FoundEvent {
  readonly id: string;
  readonly type: string;
  readonly revision: number;
  readonly body: unknown;
}

export function placeholder(erasedBefore: number): Placeholder {
  return { type: PLACEHOLDER_TYPE, body: { erasedBefore } };
}

export function isPlaceholder<Event extends FoundEvent>(event: Event): event is Event & Placeholder {
  if (event.type !== PLACEHOLDER_TYPE) return false;
  const erasedBefore = (event.body as Partial<Placeholder['body']> | null)?.erasedBefore;
  return Number.isSafeInteger(erasedBefore) && erasedBefore! > event.revision;
}

/** Whether what a read found is the event with this id. One that was erased has not been lost. */
export function standsFor(found: FoundEvent | undefined, id: string): boolean {
  return found !== undefined && (found.id === id || isPlaceholder(found));
}
