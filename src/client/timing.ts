/** A longer delay makes `setTimeout` fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls `listener` when `signal` aborts, at once if it has. Returns what stops listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
  return () => signal?.removeEventListener('abort', listener);
}

/** Resolves after `ms`, or as soon as `signal` aborts. It never rejects. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let stopListening = (): void => undefined;
  await new Promise<void>((resolve) => {
    timer = setTimeout(resolve, Math.max(ms, 0));
    stopListening = onAbort(signal, resolve);
  });
  clearTimeout(timer);
  stopListening();
}

/** From 0.1 s up to 1 s, with jitter, so that clients do not all return to a restarted server at once. */
export function backoffMs(failuresInARow: number): number {
  return Math.min(100 * 2 ** (failuresInARow - 1), 1000) * (0.5 + Math.random() / 2);
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => onAbort(signal, resolve));
}

/** Runs `task` with a signal that aborts `ms` after `signal` does, or after the start if that came first. */
export async function lingering<Value>(
  signal: AbortSignal | undefined,
  ms: number,
  task: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const later = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stopListening = onAbort(signal, () => (timer = setTimeout(() => later.abort(signal?.reason), ms)));
  try {
    return await task(later.signal);
  } finally {
    clearTimeout(timer);
    stopListening();
  }
}
