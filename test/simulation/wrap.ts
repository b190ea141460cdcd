/** Puts `around` in the place of a method, for the rest of the process. */
export function wrap(
  prototype: any,
  method: string,
  around: (original: (...args: any[]) => any, ...args: any[]) => any,
) {
  const original = prototype[method];
  if (!original) throw new Error(`${prototype.constructor.name} has no ${method} to mutate.`);
  prototype[method] = function (...args: unknown[]) {
    return around.call(this, original.bind(this), ...args);
  };
}
