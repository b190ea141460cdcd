import { AuditLog } from '../../projections/audit/log.js';
import { Database } from '../../src/database/database.js';
import { LogShortenedError } from '../../src/store/errors.js';
import { followLog, nextPage } from '../../src/store/follow-log.js';
import { useReplicas } from '../support/replica.js';

const cluster = useReplicas();
const database = () => cluster.replicas[0].app.get(Database);

async function read(pages: AsyncIterable<any>) {
  const all = [];
  for await (const page of pages) all.push(page);
  return {
    types: all.flatMap(({ events }) => events.map(({ type }) => type)),
    position: all.at(-1)?.position,
  };
}

describe.each([
  ['the event store', () => cluster.storeOf(), (head) => head + 1_000_000n],
  ['the audit view', () => new AuditLog(database(), { limit: 2 }), (head) => head + 1],
])('following %s', (_, open: () => any, beyond) => {
  async function headAfterDeploy() {
    await cluster.api.deploy('shop');
    await cluster.api.environment('shop');
    return open().head();
  }

  test('gives each event once, and stops at the head or where it is told', async () => {
    const [first, second, head] = [await headAfterDeploy(), await headAfterDeploy(), await headAfterDeploy()];
    const types = ['PublishRequested', 'DeploymentClaimed', 'DeploymentSucceeded'];

    expect(await read(followLog(open(), first, { until: second }))).toEqual({ types, position: second });
    expect(await read(followLog(open(), second))).toEqual({ types, position: head });
    expect(await read(followLog(open(), second, { until: beyond(head) }))).toEqual({ types, position: head });
    expect(await nextPage(open(), head)).toEqual({ events: [], position: head, head });
  });

  test('fails at once for a reader that has been further than the log reaches', async () => {
    const head = await headAfterDeploy();
    await expect(read(followLog(open(), beyond(head)))).rejects.toThrow(LogShortenedError);
    await expect(nextPage(open(), head, beyond(head))).rejects.toThrow(LogShortenedError);
  });
});
