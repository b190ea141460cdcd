import { execFile, spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { randomUUID } from 'node:crypto';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

export interface PostgresServerOptions {
  /** Turn it off only where no one looks at durability or speed. */
  readonly fsync?: boolean;
  /** Lines for postgresql.conf. */
  readonly settings?: Readonly<Record<string, string | number>>;
  /** Where its directory goes. Default, the system's temporary one. */
  readonly parentDirectory?: string;
  /** More variables for its processes. */
  readonly environment?: Readonly<Record<string, string>>;
}

/** The folder with the system's `initdb`, `postgres` and `pg_dump`, if PostgreSQL's server is installed. */
export function findPostgresPrograms(): string | undefined {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  return [
    ...versions.map((version) => join(debian, version, 'bin')),
    spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim(),
    ...(process.env.PATH ?? '').split(delimiter),
  ].find((folder) => folder && existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'postgres')));
}

/** A port on loopback that was free a moment ago. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A real PostgreSQL of its own, on loopback and in a temporary directory. End it with `destroy`. */
export class PostgresServer {
  /** For the superuser and the database `postgres`. It stays the same across restarts. */
  readonly url: string;
  private readonly data: string;
  private readonly owner = process.getuid?.() === 0 ? unprivilegedUser() : undefined;
  private environment: Readonly<Record<string, string>> = {};
  private process: ChildProcess | undefined;

  static async start({
    fsync = true,
    settings,
    parentDirectory = tmpdir(),
    environment = {},
  }: PostgresServerOptions = {}): Promise<PostgresServer> {
    const programs = findPostgresPrograms();
    if (!programs) throw new Error('PostgreSQL is not installed: no initdb was found.');
    const directory = mkdtempSync(join(parentDirectory, 'shiplock-postgres-'));
    const server = new PostgresServer(programs, directory, await freePort());
    try {
      await server.initialise({ fsync: fsync ? 'on' : 'off', ...settings });
      server.environment = environment;
      await server.start();
      return server;
    } catch (error) {
      await server.destroy();
      throw error;
    }
  }

  private constructor(
    private readonly programs: string,
    private readonly directory: string,
    readonly port: number,
    private readonly password: string = randomUUID(),
  ) {
    this.data = join(directory, 'data');
    this.url = `postgres://postgres:${this.password}@127.0.0.1:${port}/postgres`;
  }

  /** A standby of this server, which it reaches at `url`. */
  async startStandby(url: string): Promise<PostgresServer> {
    const directory = mkdtempSync(join(tmpdir(), 'shiplock-postgres-'));
    const standby = new PostgresServer(this.programs, directory, await freePort(), this.password);
    try {
      if (this.owner) chownSync(directory, this.owner.uid, this.owner.gid);
      const args = [
        `--dbname=${url}`,
        `--pgdata=${standby.data}`,
        '--write-recovery-conf',
        '--checkpoint=fast',
        '--no-sync',
      ];
      await promisify(execFile)(join(this.programs, 'pg_basebackup'), args, standby.processOptions());
      const settings = `port = ${standby.port}\nwal_retrieve_retry_interval = 100\n`;
      appendFileSync(join(standby.data, 'postgresql.conf'), settings);
      await standby.start();
      return standby;
    } catch (error) {
      await standby.destroy();
      throw error;
    }
  }

  /** Starts it again after `stop` or `crash`, and resolves once it takes connections. */
  async start(): Promise<void> {
    // A child, not a daemon, so that Ctrl-C ends it too.
    const child = spawn(join(this.programs, 'postgres'), {
      ...this.processOptions(),
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.process = child;
    const endWithUs = () => child.kill('SIGQUIT');
    process.once('exit', endWithUs);
    await new Promise<void>((resolve, reject) => {
      let log = '';
      child.stderr.on('data', (text) => {
        log = log.slice(-2000) + text;
        if (/ready to accept (read.only )?connections/.test(log)) resolve();
      });
      child.on('error', reject).on('close', () => {
        process.off('exit', endWithUs);
        this.process = undefined;
        reject(new Error(`PostgreSQL did not start:\n${log}`));
      });
    });
  }

  /** Shuts down cleanly, ending every session. */
  stop(): Promise<void> {
    return this.end('SIGINT');
  }

  /** Ends every process at once with nothing flushed, so that the next start runs crash recovery. */
  crash(): Promise<void> {
    return this.end('SIGQUIT');
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  async destroy(): Promise<void> {
    await this.crash();
    rmSync(this.directory, { recursive: true, force: true });
  }

  private async initialise(settings: Record<string, string | number>): Promise<void> {
    const passwordFile = join(this.directory, 'password');
    writeFileSync(passwordFile, this.password);
    if (this.owner) {
      for (const path of [this.directory, passwordFile]) chownSync(path, this.owner.uid, this.owner.gid);
    }
    const access = ['--username=postgres', '--auth=password', `--pwfile=${passwordFile}`];
    const args = [...access, '--encoding=UTF8', '--locale=C', '--no-sync'];
    await promisify(execFile)(join(this.programs, 'initdb'), args, this.processOptions());
    const all = { listen_addresses: '127.0.0.1', port: this.port, unix_socket_directories: '', ...settings };
    const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
    appendFileSync(join(this.data, 'postgresql.conf'), lines.join(''));
  }

  private async end(signal: NodeJS.Signals): Promise<void> {
    if (this.process?.kill(signal)) await once(this.process, 'close');
  }

  private processOptions() {
    return {
      ...this.owner,
      cwd: this.directory,
      env: { ...process.env, ...this.environment, PGDATA: this.data, LC_ALL: 'C' },
    };
  }
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser(): { uid: number; gid: number } {
  const id = (flag: string) => Number(spawnSync('id', [flag, 'nobody'], { encoding: 'utf8' }).stdout);
  return { uid: id('-u'), gid: id('-g') };
}
