import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ADMIN_TOKEN, newProject } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, type TestStorage } from '../support/database.js';
import { CLI, serve, type ServerProcess, ShiplockProcess, type Variables } from '../support/process.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';

/** How a shell script calls the built command. */
export const SHIPLOCK = `'${process.execPath}' '${CLI}'`;

/** A zombie, which a container may never reap, is not alive. */
export function isAlive(pid: number) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}

/** A real server for the enclosing file, and for each test a project and a folder that scripts know as $DIR. */
export function useServer(settings: Variables = {}) {
  const cleanUp = useCleanUp();
  let storage: TestStorage;
  const fixture = {
    server: undefined as unknown as ServerProcess,
    project: '',
    directory: '',
    cleanUp,
    get api() {
      return fixture.server.api;
    },
    get variables(): Variables {
      return {
        SHIPLOCK_URL: fixture.server.url,
        SHIPLOCK_TOKEN: ADMIN_TOKEN,
        DIR: fixture.directory,
        GITHUB_ACTIONS: undefined,
        GITLAB_CI: undefined,
      };
    },
    start(args: string[], variables: Variables = {}) {
      const started = new ShiplockProcess(args, { ...fixture.variables, ...variables });
      cleanUp(() => started.stop('SIGKILL'));
      return started;
    },
    cli: (args: string[], variables?: Variables) => fixture.start(args, variables).exited,
    /** `shiplock run` of this test's project with a shell script. */
    run: (script: string, options: string[] = [], variables?: Variables) =>
      fixture.start(['run', fixture.project, ...options, '--', 'sh', '-c', script], variables),
    /** The lines of a file in $DIR. */
    lines: (name: string) =>
      readFileSync(join(fixture.directory, name), { encoding: 'utf8', flag: 'a+' }).split('\n').slice(0, -1),
    untilLines: (name: string, count = 1) =>
      until(() => fixture.lines(name).length >= count && fixture.lines(name)),
    /** The project's latest deployment. */
    latest: async () => (await fixture.api.get(`/v1/deployments?project=${fixture.project}`)).body.items[0],
    async proxy() {
      const proxy = await TcpProxy.start(fixture.server.url);
      cleanUp(() => proxy.close());
      return proxy;
    },
    /** Kills the server, and starts another at its address after `meanwhile`. */
    async restart(meanwhile?: () => unknown) {
      await fixture.server.stop('SIGKILL');
      await meanwhile?.();
      fixture.server = await serve(storage.settings, {
        ...settings,
        SHIPLOCK_PORT: new URL(fixture.server.url).port,
      });
    },
  };

  beforeAll(async () => {
    storage = await createTestStorage();
    fixture.server = await serve(storage.settings, settings);
  }, 90_000);
  beforeEach(() => {
    fixture.project = newProject();
    const directory = (fixture.directory = mkdtempSync(join(tmpdir(), 'shiplock-cli-')));
    cleanUp(() => rmSync(directory, { recursive: true, force: true }));
  });
  afterAll(async () => {
    await fixture.server?.stop();
    await storage.drop();
  });
  return fixture;
}

/** A script that says it has begun, and ends when the test creates $DIR/go or is over. */
export const UNTIL_GO =
  'echo >> "$DIR/began"; while [ -d "$DIR" ] && [ ! -e "$DIR/go" ]; do sleep 0.05; done';
