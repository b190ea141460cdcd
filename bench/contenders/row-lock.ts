import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { transformFile } from '@swc/core';
import { freePort } from '../../test/support/postgres-server.js';
import { type Connection, field } from '../connection.js';
import type { Stage } from '../stage.js';
import { type Contender, REQUEST } from './contender.js';

const SOURCE = fileURLToPath(new URL('row-lock-server.ts', import.meta.url));
const COMPILED = fileURLToPath(new URL('../../dist/row-lock-server.js', import.meta.url));

const publish = (connection: Connection, project: string, expected: number): Promise<string> =>
  connection.post(`/${project}/production/publish`, REQUEST, expected);

type Variant = 'Row lock' | 'Row lock that looks first' | 'Nest, no storage';

export async function startRowLock(stage: Stage, name: Variant = 'Row lock'): Promise<Contender> {
  // Compiled ahead, like Shiplock, so that no loader runs inside it.
  const { code } = await transformFile(SOURCE, {
    jsc: { target: 'es2022', parser: { syntax: 'typescript', decorators: true } },
  });
  writeFileSync(COMPILED, code);
  const PORT = String(await freePort());
  const url = `http://127.0.0.1:${PORT}`;
  const variables = {
    PORT,
    DATABASE_URL: name === 'Nest, no storage' ? '' : await stage.newDatabase(),
    LOOK_FIRST: name === 'Row lock that looks first' ? 'yes' : '',
  };
  await stage.untilServing(`${url}/ready`, stage.spawn(process.execPath, [COMPILED], variables));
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
