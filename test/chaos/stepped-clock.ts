import assert from 'node:assert/strict';
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADMIN_TOKEN, bodyOf, environmentPath, projectPath } from '../support/api.js';
import { PostgresServer } from '../support/postgres-server.js';
import { ShiplockProcess } from '../support/process.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';
import type { Trial } from './trial.js';

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
/** Five times its grace, so that a lease which is cut to that shows. */
const LEASE_SECONDS = 40;

/** Where Debian's package `faketime` puts its library. */
export const LIBFAKETIME = (existsSync('/usr/lib') ? readdirSync('/usr/lib') : [])
  .map((folder) => join('/usr/lib', folder, 'faketime/libfaketime.so.1'))
  .find((path) => existsSync(path));

/** A PostgreSQL whose clock, and no other, is as many seconds off as `setSkew` last said. */
async function startPostgres(trial: Trial) {
  const directory = trial.directory();
  chmodSync(directory, 0o755);
  const file = join(directory, 'skew');
  function setSkew(seconds: number) {
    writeFileSync(`${file}.new`, seconds < 0 ? `${seconds}` : `+${seconds}`, { mode: 0o644 });
    renameSync(`${file}.new`, file);
  }
  setSkew(0);
  const environment = {
    LD_PRELOAD: LIBFAKETIME!,
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
  };
  const server = await PostgresServer.start({ environment });
  trial.atTheEnd(() => server.destroy());
  return { storage: { databaseUrl: server.url, dataDir: trial.directory() }, setSkew };
}

/** Cuts a real `run` off, does `disturb`, and gives the seconds until its successor began. They must not overlap. */
async function cutOffHolder(trial: Trial, project: string, disturb: () => Promise<unknown>) {
  const { api } = trial.fleet.members[0]!;
  const proxy = await TcpProxy.start(api.url);
  trial.atTheEnd(() => proxy.close());
  const log = join(trial.directory(), 'log');
  const lines = () => readFileSync(log, { encoding: 'utf8', flag: 'a+' }).split('\n').slice(0, -1);
  function run(url: string, script: string) {
    const args = [
      'run',
      project,
      '--on-conflict=queue',
      `--lease=${LEASE_SECONDS}s`,
      '--',
      'sh',
      '-c',
      script,
    ];
    const started = new ShiplockProcess(args, { SHIPLOCK_URL: url, SHIPLOCK_TOKEN: ADMIN_TOKEN, LOG: log });
    trial.atTheEnd(() => started.stop('SIGKILL'));
    return started.exited;
  }

  const holder = run(proxy.url, 'while true; do echo holder >> "$LOG"; sleep 0.1; done');
  await until(() => lines().length > 0, { timeoutMs: 30_000 });
  const successor = run(api.url, 'echo successor >> "$LOG"');
  await until(async () => (await api.environment(project)).queue.length > 0, { timeoutMs: 30_000 });
  proxy.cut();
  const cutAt = performance.now();
  await disturb();

  await until(() => lines().includes('successor'), { timeoutMs: 3000 * LEASE_SECONDS, intervalMs: 100 });
  const seconds = Math.round((performance.now() - cutAt) / 1000);
  assert.equal((await successor).code, 0);
  await holder;
  assert.equal(
    lines().at(-1),
    'successor',
    `The holder still worked when its successor began, after ${seconds} s.`,
  );
  return seconds;
}

/** Deploys three times while the clock is a day ahead, and three times around that. */
async function dayAhead(trial: Trial, stepTo: (skew: number) => Promise<void>) {
  const { api } = trial.fleet.members[1]!;
  const freeze = (name: string, seconds: number) =>
    api.send('PUT', `/v1/freezes/${name}`, {
      reason: name,
      project: name,
      until: new Date(Date.now() + seconds * 1000).toISOString(),
    });
  const liveAt = new Map<string, string>();
  async function deploy(...versions: string[]) {
    for (const version of versions) {
      await api.deploy('travelled', { version });
      // The replicas' clocks err by a round trip, so the moment that is asked for lies well between two deploys.
      await trial.progress(10);
      liveAt.set(version, new Date().toISOString());
      await trial.progress(10);
    }
  }

  await deploy('v1');
  bodyOf(await freeze('hours-left', 6 * HOUR));
  await stepTo(DAY);
  await deploy('v2', 'v3', 'v4');
  bodyOf(await freeze('set-meanwhile', 2 * DAY));
  await stepTo(0);
  await deploy('v5', 'v6');

  const exported = bodyOf(await api.get(`${projectPath('travelled')}/export`));
  assert.equal(JSON.parse(exported.trim().split('\n').at(-1)).events, 18, 'The export lacks events.');
  for (const [version, at] of liveAt)
    assert.equal(bodyOf(await api.get(`${environmentPath('travelled')}?at=${at}`)).live?.version, version);
  assert.equal((await api.publish('hours-left')).body.code, 'environment_frozen');
}

export async function steppedClock(trial: Trial) {
  const { fleet, clients } = trial;
  const { storage, setSkew } = await startPostgres(trial);
  await fleet.add(3, storage);
  clients.start();

  async function stepTo(skew: number) {
    setSkew(skew);
    for (const { api } of fleet.members) {
      const isFollowing = async () => {
        const { body } = await api.publish('clock-watch', { onConflict: 'queue' });
        if (body.claimToken) await api.complete(body, 'cancelled');
        return Math.abs(Date.parse(body.deployment?.requestedAt) - Date.now() - skew * 1000) < 5000;
      };
      await until(isFollowing, { timeoutMs: 30_000, intervalMs: 200 });
    }
  }

  await dayAhead(trial, stepTo);
  const waits = [
    await cutOffHolder(trial, 'forward', () => stepTo(10 * MINUTE)),
    await cutOffHolder(trial, 'back', () => stepTo(-DAY)),
    await cutOffHolder(trial, 'restarted', async () => {
      await Promise.all(fleet.members.map((member) => member.stop('SIGKILL')));
      setSkew(0);
      await Promise.all(fleet.members.map((member) => member.start()));
    }),
  ];
  return (
    `all 18 events, 6 past versions and a freeze outlived a day ahead; leases of ${LEASE_SECONDS} s passed on after ` +
    `${waits.join(', ')} s through a step forward, one back and one with no replica up; ${await trial.judge(storage)}`
  );
}
