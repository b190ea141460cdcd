import { Database } from '../../src/database/database.js';
import { LogUpkeep } from '../../src/server/logs/log-upkeep.js';
import { useReplicas } from '../support/replica.js';

const cluster = useReplicas();

test.each([
  ['the embedded database makes a checkpoint after every few megabytes of logs', false, 2],
  ['PostgreSQL is left to make its own checkpoints', true, 0],
])('%s', async (_, shared, expected) => {
  const database = cluster.replicas[0].app.get(Database);
  const statements: string[] = [];
  const upkeep = new LogUpkeep({ shared, query: (sql) => (statements.push(sql), database.query(sql)) });
  for (let megabytes = 0; megabytes < 9; megabytes++) await upkeep.afterStoring(1024 * 1024);
  expect(statements.filter((sql) => sql === 'checkpoint')).toHaveLength(expected);
});
