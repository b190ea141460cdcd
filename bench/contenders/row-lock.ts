import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { transformFile } from '@swc/core';
import { freePort } from '../../test/support/postgres-server.js';
import { type Connection, field } from '../connection.js';
import type { Stage } from '../stage.js';
import { type Contender, REQUEST } from './contender.js';

const compiled = (name: string): string => fileURLToPath(new URL(`../../dist/${name}.js`, import.meta.url));

const publish = (connection: Connection, project: string, expected: number): Promise<string> =>
  connection.post(`/${project}/production/publish`, REQUEST, expected);

type Variant = 'Row lock' | 'Row lock that looks first' | 'Nest, no storage';

export async function startRowLock(stage: Stage, name: Variant = 'Row lock'): Promise<Contender> {
  // Compiled ahead, like Shiplock, so that no loader runs inside it.
  for (const name of ['row-lock-server', 'row-lock-sql']) {
    const { code } = await transformFile(fileURLToPath(new URL(`${name}.ts`, import.meta.url)), {
      jsc: { target: 'es2022', parser: { syntax: 'typescript', decorators: true } },
    });
    writeFileSync(compiled(name), code);
  }
  const PORT = String(await freePort());
  const url = `http://127.0.0.1:${PORT}`;
  const variables = {
    PORT,
    DATABASE_URL: name === 'Nest, no storage' ? '' : await stage.newDatabase(),
    LOOK_FIRST: name === 'Row lock that looks first' ? 'yes' : '',
  };
  await stage.untilServing(
    `${url}/ready`,
    stage.spawn(process.execPath, [compiled('row-lock-server')], variables),
  );
  return {
    name,
    url,
    hold: (connection, project) => publish(connection, project, 201),
    lose: (connection, project) => publish(connection, project, 409),
    async cycle(connection, project) {
      const claimToken = field(await publish(connection, project, 201), 'claimToken');
      await connection.post(`/${project}/production/heartbeat`, { claimToken }, 200);
      await connection.post(`/${project}/production/complete`, { claimToken, outcome: 'succeeded' }, 200);
    },
  };
}
