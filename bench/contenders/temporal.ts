import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { freePort } from '../../test/support/postgres-server.js';
import type { Connection } from '../connection.js';
import type { Stage } from '../stage.js';
import { type Contender, REQUEST } from './contender.js';

const NAMESPACE = '/api/v1/namespaces/default';

function start(connection: Connection, project: string, expected: number): Promise<string> {
  const workflow = {
    workflowType: { name: 'deploy' },
    taskQueue: { name: 'deploys' },
    requestId: randomUUID(),
    input: [REQUEST],
  };
  return connection.post(`${NAMESPACE}/workflows/${project}`, workflow, expected);
}

/** A workflow id as the lock, on the development server with a database file. */
export async function startTemporal(stage: Stage): Promise<Contender> {
  const [port, httpPort, metricsPort] = [await freePort(), await freePort(), await freePort()];
  const url = `http://127.0.0.1:${httpPort}`;
  const options = [
    '--headless',
    '--ip=127.0.0.1',
    `--port=${port}`,
    `--http-port=${httpPort}`,
    `--metrics-port=${metricsPort}`,
    `--db-filename=${join(stage.newFolder(), 'temporal.db')}`,
    '--log-level=error',
  ];
  await stage.untilServing(
    url + NAMESPACE,
    stage.spawn('temporal', ['server', 'start-dev', ...options], { TEMPORAL_VERSION_CHECK_DISABLED: 'true' }),
  );
  return {
    name: 'Temporal',
    url,
    hold: (connection, project) => start(connection, project, 200),
    lose: (connection, project) => start(connection, project, 409),
    async cycle(connection, project) {
      await start(connection, project, 200);
      await connection.post(`${NAMESPACE}/workflows/${project}/signal/heartbeat`, {}, 200);
      await connection.post(`${NAMESPACE}/workflows/${project}/terminate`, {}, 200);
    },
  };
}
