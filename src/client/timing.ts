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
