/* The order in which versions usually pass through environments, for projects whose policies give none. */

const STAGES = [
  /^dev(elop(ment)?)?$/,
  /^(test(ing)?|qa)$/,
  /^(stag(e|ing)|uat)(?=$|[-_./])/,
  /^pre-?prod(uction)?(?=$|[-_./])/,
  /^canary(?=$|[-_./])/,
  /^prod(uction)?(?=$|[-_./])/,
];

/** From 0, or -1 for a name that says nothing, such as a preview's. */
export const stageOf = (name: string): number => STAGES.findIndex((stage) => stage.test(name));

/** The `-eu` of `staging-eu`. */
const regionOf = (name: string): string => name.replace(STAGES[stageOf(name)]!, '');

/** The environment of the nearest earlier stage. Another region's does not count. */
export function usualSource(target: string, names: readonly string[]): string | undefined {
  return names
    .filter((name) => stageOf(name) >= 0 && stageOf(name) < stageOf(target))
    .filter((name) => [regionOf(target), ''].includes(regionOf(name)))
    .sort(
      (left, right) => stageOf(right) - stageOf(left) || regionOf(right).length - regionOf(left).length,
    )[0];
}

/** Sources before their targets, and otherwise in the usual order. `sourcesOf` may hold a cycle. */
export function inPromotionOrder(names: readonly string[], sourcesOf: (name: string) => string[]): string[] {
  const seen = new Set<string>();
  const visit = (name: string): string[] => {
    if (seen.has(name) || !names.includes(name)) return [];
    seen.add(name);
    return [...sourcesOf(name).flatMap(visit), name];
  };
  const isLinked = (name: string): boolean => stageOf(name) >= 0 || sourcesOf(name).length > 0;
  const linked = names.filter(isLinked).sort((left, right) => stageOf(left) - stageOf(right));
  return [...linked, ...names].flatMap(visit);
}
