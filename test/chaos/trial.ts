import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readEvent } from '../../projections/read-event.js';
import { type Interval, type LogEntry } from '../../src/guarantees/index.js';
import { openStorage, type StorageSettings } from '../../src/store/open-storage.js';
import { readWholeLog } from '../../src/store/whole-log.js';
import { Clients, type Workload } from '../simulation/clients.js';
import { Random } from '../simulation/random.js';
import type { Transport } from '../simulation/recorder.js';
import { checkGuarantees, describeViolation } from '../support/guarantees.js';
import { PostgresServer } from '../support/postgres-server.js';
import { runShiplock, serverVariables } from '../support/process.js';
import { until } from '../support/until.js';
import { Fleet } from './fleet.js';

/** What a busy machine may add to the time of an answer. */
const SLACK_MS = 2000;

/** One scenario's replicas and clients, and the verdict on what they did. */
export class Trial {
  readonly random: Random;
  readonly fleet: Fleet;
  clients: Clients;
  readonly outages: Interval[] = [];
  private readonly cleanUps: (() => unknown)[] = [];

  constructor(private readonly seed: number) {
    this.random = new Random(seed);
    this.fleet = new Fleet(new Random(`${seed} routing`));
    this.clients = this.useClients(Clients);
  }

  /** Call it before the clients start. */
  useClients(Kind: new (transport: Transport, random: Random, workload: Workload) => Clients) {
    const workload = { projects: 4, deployers: 12, leaseSeconds: [2, 3, 5], workMs: 1200 };
    return (this.clients = new Kind(this.fleet.transport, new Random(`${this.seed} clients`), workload));
  }

  atTheEnd(cleanUp: () => unknown) {
    this.cleanUps.push(cleanUp);
  }

  async end() {
    await this.fleet.retire();
    await this.clients.stop();
    for (const cleanUp of this.cleanUps.splice(0).reverse()) await cleanUp();
  }

  directory() {
    const path = mkdtempSync(join(tmpdir(), 'shiplock-chaos-'));
    this.atTheEnd(() => rmSync(path, { recursive: true, force: true }));
    return path;
  }

  async postgres(parentDirectory?: string) {
    const server = await PostgresServer.start({ parentDirectory });
    this.atTheEnd(() => server.destroy());
    return Object.assign(server, { storage: { databaseUrl: server.url, dataDir: this.directory() } });
  }

  /** Resolves once the clients have had `count` more writes acknowledged. */
  async progress(count: number) {
    const { calls } = this.clients;
    const first = calls.length;
    const acknowledged = () =>
      calls
        .slice(first)
        .filter(({ route, reply }) => !route.startsWith('get') && reply && reply.status < 300);
    await until(() => acknowledged().length >= count, { timeoutMs: 60_000 });
  }

  /** Stops the clients and the replicas, throws if anything was wrong, and otherwise says how much was checked. */
  async judge(storage: StorageSettings) {
    const { clients, fleet, outages } = this;
    await this.progress(20);
    await clients.stop();
    const stuck = await clients.findStuck(90_000);
    const crashes = fleet.members.flatMap((member) => member.crashes);
    const logged = fleet.members.flatMap(
      (member) => member.process?.stdout.match(/.*a request failed.*/) ?? [],
    );
    await fleet.retire();

    const log = await readLog(storage);
    const work = clients.workGiven(log);
    const violations = checkGuarantees(log, {
      calls: clients.calls,
      work,
      outages,
      losses: clients.losses,
      slackMs: SLACK_MS,
    });
    const verify = await runShiplock(['verify'], serverVariables(storage));
    const failures = [
      ...violations.map(describeViolation),
      ...clients.surprises.slice(0, 1),
      ...stuck,
      ...clients.faultsIn(log),
      ...crashes,
      ...logged,
      ...(verify.code === 0 ? [] : [`shiplock verify failed: ${verify.stdout}${verify.stderr}`]),
    ];
    assert(failures.length === 0, failures.join('\n'));
    const unknown = clients.calls.filter(({ reply }) => !reply || reply.status === 503).length;
    return `${clients.calls.length} calls (${unknown} unanswered or 503), ${work.length} deploys, ${log.length} events`;
  }
}

async function readLog(settings: StorageSettings) {
  const storage = await openStorage(settings);
  const log: LogEntry[] = [];
  try {
    for await (const page of readWholeLog(storage.store)) {
      for (const stored of page)
        log.push({ stream: stored.stream, revision: stored.revision, event: readEvent(stored) });
    }
    return log;
  } finally {
    await storage.close();
  }
}
