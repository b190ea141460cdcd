import DataLoader from 'dataloader';

/** Loads items one query at a time. The keys that are asked for during a query share the next one. */
export function serialLoader<Item>(
  query: (keys: readonly string[]) => Promise<readonly Item[]>,
  keyOf: (item: Item) => string | null,
): (key: string) => Promise<Item | undefined> {
  let lastQuery: Promise<unknown> = Promise.resolve();
  const inOrder = async (keys: readonly string[]): Promise<(Item | undefined)[]> => {
    const found = new Map((await query(keys)).map((item) => [keyOf(item), item]));
    return keys.map((key) => found.get(key));
  };
  const loader = new DataLoader((keys: readonly string[]) => (lastQuery = inOrder(keys)), {
    cache: false,
    batchScheduleFn: (dispatch) => void lastQuery.then(dispatch, dispatch),
  });
  return (key) => loader.load(key);
}
