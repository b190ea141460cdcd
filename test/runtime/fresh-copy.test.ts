import { FreshCopy } from '../../src/runtime/fresh-copy.js';

test('a refresh that turns out to be over a second old is not trusted', async () => {
  const ages = [5000, 0];
  const copy = new FreshCopy(async () => performance.now() - ages.shift()!);
  await copy.whenFresh();
  expect(ages).toEqual([]);
});
