import { spawn } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { runSql } from '../support/database.js';
import { freePort } from '../support/postgres-server.js';
import { until } from '../support/until.js';
import type { Trial } from './trial.js';

export const PGBOUNCER = which.sync('pgbouncer', { nothrow: true, path: `${process.env.PATH}:/usr/sbin` });

/** Puts PgBouncer in transaction mode in front of a database, and gives the URL that leads through it. */
export async function startPgBouncer(trial: Trial, databaseUrl: string) {
  const url = new URL(databaseUrl);
  const [directory, port] = [trial.directory(), await freePort()];
  chmodSync(directory, 0o755);
  writeFileSync(join(directory, 'users'), `"${url.username}" "${url.password}"\n`);
  const settings = [
    '[databases]',
    `* = host=${url.hostname} port=${url.port}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = plain',
    'auth_file = users',
    'pool_mode = transaction',
    // Fewer than the replicas open, so that sessions really are shared.
    'default_pool_size = 10',
    'server_login_retry = 1',
  ];
  writeFileSync(join(directory, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  const asUser = process.getuid?.() === 0 ? ['--user', 'nobody'] : [];
  const pooler = spawn(PGBOUNCER!, [...asUser, 'pgbouncer.ini'], { cwd: directory, stdio: 'ignore' });
  trial.atTheEnd(() => pooler.kill('SIGKILL'));
  url.port = `${port}`;
  await until(() => runSql(url.href, 'select'));
  return url.href;
}
