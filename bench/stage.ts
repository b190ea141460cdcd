import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import type { PostgresServer } from '../test/support/postgres-server.js';
import { until } from '../test/support/until.js';

const TICKS_PER_SECOND = 100;

export class Program {
  constructor(readonly child: ChildProcess) {}

  async stop(): Promise<void> {
    if (this.child.exitCode !== null || this.child.signalCode !== null) return;
    this.child.kill();
    await once(this.child, 'exit');
  }

  /** The most memory it has had in use. Like `cpuSeconds`, this needs Linux. */
  peakMegabytes(): number {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.child.pid}/status`, 'utf8'))?.[1]) / 1024;
  }

  cpuSeconds(): number {
    const [user, system] = readFileSync(`/proc/${this.child.pid}/stat`, 'utf8')
      .split(') ')[1]!
      .split(' ')
      .slice(11);
    return (Number(user) + Number(system)) / TICKS_PER_SECOND;
  }
}

/** The databases, folders and programs of one scenario, all of which `clear` removes. */
export class Stage {
  private readonly root = mkdtempSync(join(tmpdir(), 'shiplock-bench-'));
  private readonly programs: Program[] = [];
  private readonly databases: string[] = [];
  private readonly closers: (() => unknown)[] = [];
  /** For each database made from now on. */
  databaseSettings: Record<string, number> = {};

  constructor(private readonly postgres: PostgresServer) {}

  newFolder(): string {
    return mkdtempSync(join(this.root, 'data-'));
  }

  async newDatabase(): Promise<string> {
    const name = `bench_${randomUUID().slice(0, 8)}`;
    await this.sql(`create database ${name}`);
    for (const [setting, value] of Object.entries(this.databaseSettings))
      await this.sql(`alter database ${name} set ${setting} = ${value}`);
    this.databases.push(name);
    return new URL(name, this.postgres.url).href;
  }

  /** Its output goes to a file, as a service's would, and costs the load generator nothing. */
  spawn(
    command: string,
    args: readonly string[],
    variables: Record<string, string | undefined> = {},
  ): Program {
    const output = openSync(join(this.root, `${this.programs.length}.log`), 'w');
    const program = new Program(
      spawn(command, args, { env: { ...process.env, ...variables }, stdio: ['ignore', output, output] }),
    );
    closeSync(output);
    this.programs.push(program);
    return program;
  }

  async untilServing(url: string, program: Program): Promise<void> {
    const hasEnded = (): boolean => program.child.exitCode !== null;
    await until(async () => hasEnded() || (await fetch(url)).ok, { timeoutMs: 120_000 });
    if (hasEnded())
      throw new Error(
        readFileSync(join(this.root, `${this.programs.indexOf(program)}.log`), 'utf8').slice(-2000),
      );
  }

  async sql(statement: string, url = this.postgres.url): Promise<void> {
    const client = new pg.Client(url);
    await client.connect();
    await client.query(statement).finally(() => client.end());
  }

  onClear(close: () => unknown): void {
    this.closers.push(close);
  }

  async clear(): Promise<void> {
    for (const close of this.closers.toReversed()) await close();
    await Promise.all(this.programs.map((program) => program.stop()));
    for (const name of this.databases) await this.sql(`drop database ${name} with (force)`);
    rmSync(this.root, { recursive: true });
  }
}
