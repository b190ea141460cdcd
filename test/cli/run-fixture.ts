import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ADMIN_TOKEN, newProject } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { ShiplockProcess, type Variables } from '../support/process.js';
import { useReplicas } from '../support/replica.js';

/** A script that says on standard error that it has begun, and ends when the test calls `go`. */
export const WORK = 'echo working >&2; while [ -d "$DIR" ] && [ ! -e "$DIR/go" ]; do sleep 0.05; done';

/** Real `shiplock` processes, and a server whose clock the test moves. */
export function useManualClockServer() {
  const cleanUp = useCleanUp();
  let directory: string;
  const t = Object.assign(useReplicas(), {
    project: '',
    cleanUp,
    start(args: string[], variables: Variables = {}) {
      const defaults = { SHIPLOCK_URL: t.api.url, SHIPLOCK_TOKEN: ADMIN_TOKEN, DIR: directory };
      const started = new ShiplockProcess(args, {
        ...defaults,
        GITHUB_ACTIONS: undefined,
        GITLAB_CI: undefined,
        ...variables,
      });
      cleanUp(() => started.stop('SIGKILL'));
      return started;
    },
    run: (script: string, options: string[] = [], variables?: Variables): ShiplockProcess =>
      t.start(['run', t.project, ...options, '--', 'sh', '-c', script], variables),
    go: () => writeFileSync(join(directory, 'go'), ''),
    latest: async (): Promise<any> => (await t.api.get(`/v1/deployments?project=${t.project}`)).body.items[0],
  });
  beforeEach(() => {
    t.project = newProject();
    directory = mkdtempSync(join(tmpdir(), 'shiplock-cli-'));
    cleanUp(() => rmSync(directory, { recursive: true, force: true }));
  });
  return t;
}
