/** Call it where `afterEach` may be called. What the result is given runs after the test, last first. */
export function useCleanUp(): (step: () => unknown) => void {
  const steps: (() => unknown)[] = [];
  afterEach(async () => {
    for (const step of steps.splice(0).reverse()) await step();
  });
  return (step) => void steps.push(step);
}
