import { execFile } from 'node:child_process';
import type { useServer } from './fixture.js';

/** Runs any program against the test's server, and stops it when the test is over. */
export function execute(
  t: ReturnType<typeof useServer>,
  [file, ...args]: string[],
  variables: object = {},
  cwd?: string,
) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      file!,
      args,
      { cwd, env: { ...process.env, ...t.variables, ...variables } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    t.cleanUp(() => child.kill());
  });
}
