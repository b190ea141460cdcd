/** Callers in one turn of the event loop share a run of `query`. One already begun might miss what they have seen. */
export function oncePerTurn<Result>(query: () => Promise<Result>): () => Promise<Result> {
  let next: Promise<Result> | undefined;
  return () =>
    (next ??= new Promise((resolve) => setImmediate(resolve)).then(() => {
      next = undefined;
      return query();
    }));
}
