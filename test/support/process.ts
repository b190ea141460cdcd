import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { StorageSettings } from '../../src/store/open-storage.js';
import { ADMIN_TOKEN, Api } from './api.js';

/** The built command. `npm test` builds it first. */
export const CLI = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));

export type Variables = Record<string, string | undefined>;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** A real `shiplock` process, with none of the `SHIPLOCK_*` variables of whoever runs the tests. */
export class ShiplockProcess {
  readonly child: ChildProcessWithoutNullStreams;
  readonly exited: Promise<Exit>;
  stdout = '';
  stderr = '';

  constructor(args: string[], variables: Variables = {}, nodeOptions: string[] = []) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('SHIPLOCK_'));
    this.child = spawn(process.execPath, [...nodeOptions, CLI, ...args], {
      env: { ...Object.fromEntries(inherited), ...variables },
    });
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.exited = new Promise((resolve) =>
      this.child.on('close', (code, signal) =>
        resolve({ code, signal, stdout: this.stdout, stderr: this.stderr }),
      ),
    );
  }

  /** Resolves with the match once standard error has it; rejects if the process ends first. */
  says(pattern: RegExp): Promise<RegExpExecArray> {
    return new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(this.stderr);
        if (match) resolve(match);
      };
      this.child.stderr.on('data', look);
      look();
      this.exited.then(() => reject(new Error(`It ended without saying ${pattern}:\n${this.stderr}`)));
    });
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<Exit> {
    this.child.kill(signal);
    return this.exited;
  }
}

export function runShiplock(args: string[], variables?: Variables): Promise<Exit> {
  return new ShiplockProcess(args, variables).exited;
}

/** The settings of a server on `storage` and a free port. */
export function serverVariables(storage: StorageSettings): Variables {
  return {
    SHIPLOCK_PORT: '0',
    SHIPLOCK_ADMIN_TOKEN: ADMIN_TOKEN,
    SHIPLOCK_DATA_DIR: storage.dataDir,
    SHIPLOCK_DATABASE_URL: storage.databaseUrl,
    SHIPLOCK_EVENTSTORE_URL: storage.eventStoreUrl,
  };
}

export type ServerProcess = ShiplockProcess & { url: string; api: Api };

/** `shiplock serve`, once it listens. */
export async function serve(
  storage: StorageSettings,
  variables: Variables = {},
  nodeOptions?: string[],
): Promise<ServerProcess> {
  const server = new ShiplockProcess(['serve'], { ...serverVariables(storage), ...variables }, nodeOptions);
  const url = (await server.says(/Listening on (http:\S+?),/))[1]!;
  return Object.assign(server, { url, api: new Api(url) });
}
