import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | 0 | '' | null | undefined;

/** Resolves with the first truthy result of `check`. A check that throws is tried again too. */
export async function until<Value>(
  check: () => Value | Falsy | Promise<Value | Falsy>,
  { timeoutMs = 20_000, intervalMs = 10 } = {},
): Promise<Value> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let cause: unknown;
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) {
      throw new Error(`Still not true after ${timeoutMs} ms: ${check.toString()}`, { cause });
    }
    await sleep(intervalMs);
  }
}
