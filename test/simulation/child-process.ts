import { execFile } from 'node:child_process';

/** In a process of its own, as it replaces the timers. */
export function simulate(...args: string[]) {
  return new Promise<{ code: unknown; output: string }>((resolve) =>
    execFile(
      process.execPath,
      ['--import=tsx', 'test/simulation/main.ts', ...args],
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    ),
  );
}

export const TIMEOUT_MS = 180_000;
