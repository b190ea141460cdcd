import { setImmediate } from 'node:timers/promises';
import { openDatabase } from '../../src/database/open-database.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage } from '../support/database.js';

const cleanUp = useCleanUp();

test('the embedded database puts urgent calls first, and still gets to the others', async () => {
  const { settings, drop } = await createTestStorage({ embedded: true });
  cleanUp(drop);
  const database = await openDatabase(settings);
  cleanUp(() => database.close());
  const order: string[] = [];
  const note = (name: string, call: Promise<unknown>) => call.then(() => order.push(name));

  const busy = database.transaction(() => setImmediate());
  await Promise.all([
    ...[1, 2, 3].map(() => note('search', database.searches.query('select 1'))),
    note('other', database.query('select 1')),
    note('urgent', database.urgent.query('select 1')),
    busy,
  ]);
  expect(order[0]).toBe('urgent');
  expect(order.slice(-2)).toEqual(['search', 'search']);

  let isAnswered = false;
  const keepUrgent = async () => {
    while (!isAnswered) await database.urgent.query('select 1');
  };
  const search = () => database.searches.query('select 1 as one').finally(() => (isAnswered = true));
  expect((await Promise.all([keepUrgent(), keepUrgent(), search()]))[2]).toEqual([{ one: 1 }]);
}, 90_000);
