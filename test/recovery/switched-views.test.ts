import { emptyViews } from '../../projections/schema.js';
import { VIEWS } from '../../projections/view.js';
import { Database } from '../../src/database/database.js';
import { newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { useReplicas } from '../support/replica.js';

// A pooler can switch to a restored database while the replica's own connections stay open.
describeWithPostgres('a replica that has lost no connection', () => {
  const cluster = useReplicas();

  test.each([
    ['empty', emptyViews],
    ['gone', (transaction) => transaction.query(`drop schema ${VIEWS} cascade`)],
  ])('answers from the whole log when the views are suddenly %s', async (_how, takeAway) => {
    const { api } = cluster;
    const project = newProject();
    await api.deploy(project, { version: 'v1' });
    const before = await api.environment(project);
    expect(before.live.version).toBe('v1');

    await cluster.replicas[0].app.get(Database).transaction(takeAway);
    expect(await api.environment(project)).toEqual(before);
  });
});
