import { routes } from '../../src/contract/index.js';
import type { StorageSettings } from '../../src/store/open-storage.js';
import type { Answer, Request } from '../simulation/recorder.js';
import type { Random } from '../simulation/random.js';
import { sleep } from '../simulation/world.js';
import { ADMIN_TOKEN, Api } from '../support/api.js';
import { freePort } from '../support/postgres-server.js';
import { serverVariables, ShiplockProcess, type Variables } from '../support/process.js';
import { TcpProxy } from '../support/tcp-proxy.js';

const CLIENT_TIMEOUT_MS = 10_000;

/** A real `shiplock serve` that keeps its port across restarts, and reaches PostgreSQL through a proxy of its own. */
export class Member {
  readonly api: Api;
  /** How it ended, each time that no one had told it to. */
  readonly crashes: string[] = [];
  process: ShiplockProcess | undefined;
  pausedUntil = 0;
  private isRetired = false;

  constructor(
    private readonly storage: StorageSettings,
    readonly port: number,
    readonly proxy?: TcpProxy,
    private readonly settings: Variables = {},
  ) {
    this.api = new Api(`http://127.0.0.1:${port}`);
  }

  /** Tries again while the database is away, as a supervisor would. */
  async start() {
    for (let attempt = 1; !this.isRetired; attempt++) {
      const variables = {
        ...serverVariables(this.storage),
        SHIPLOCK_PORT: `${this.port}`,
        SHIPLOCK_LOG_LEVEL: 'error',
        ...this.settings,
      };
      const started = (this.process = new ShiplockProcess(['serve'], variables));
      try {
        await started.says(/Listening on/);
        return void started.exited.then(({ code, signal, stderr }) => {
          if (this.process === started)
            this.crashes.push(`A replica ended with ${code ?? signal}: ${stderr}`);
        });
      } catch (error) {
        if (attempt === 30) throw error;
        await sleep(200);
      }
    }
  }

  async stop(signal: NodeJS.Signals) {
    const stopping = this.process;
    this.process = undefined;
    return stopping?.stop(signal);
  }

  async pause(ms: number) {
    this.pausedUntil = performance.now() + ms;
    this.process?.child.kill('SIGSTOP');
    await sleep(ms);
    this.process?.child.kill('SIGCONT');
  }

  async retire() {
    this.isRetired = true;
    await this.stop('SIGKILL');
    await this.proxy?.close();
  }
}

export class Fleet {
  readonly members: Member[] = [];
  /** More settings for the replicas. */
  readonly variables: Variables = {};

  /** The secrets of the clients' own tokens, by name. Without one, a client is the admin. */
  readonly tokens = new Map<string | undefined, string>();

  constructor(private readonly random: Random) {}

  async add(count: number, storage: StorageSettings) {
    while (count-- > 0) {
      const proxy = storage.databaseUrl ? await TcpProxy.start(storage.databaseUrl) : undefined;
      this.members.push(
        new Member({ ...storage, databaseUrl: proxy?.url }, await freePort(), proxy, this.variables),
      );
    }
    await Promise.all(this.members.map((member) => member.start()));
  }

  async retire() {
    await Promise.all(this.members.splice(0).map((member) => member.retire()));
  }

  /** Sends each request to any replica, whether it is up or not. */
  readonly transport = async ({ route, params, body, key, as }: Request): Promise<Answer | undefined> => {
    const member = this.random.pick(this.members);
    const { method, path } = routes[route];
    const sentAt = performance.now();
    try {
      const response = await fetch(
        member.api.url + path.replace(/:(\w+)/g, (_, name) => encodeURIComponent(params[name]!)),
        {
          method,
          headers: {
            authorization: `Bearer ${this.tokens.get(as) ?? ADMIN_TOKEN}`,
            ...(key && { 'idempotency-key': key }),
          },
          body: JSON.stringify(body),
          signal: AbortSignal.timeout(CLIENT_TIMEOUT_MS),
        },
      );
      const answer = { status: response.status, body: await response.json() };
      // No process can promise an answer in time while it is not running.
      return answer.status === 503 && member.pausedUntil > sentAt ? undefined : answer;
    } catch {
      return undefined;
    }
  };
}
