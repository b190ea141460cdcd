import { SHARED_LIMITS } from '../../src/server/shares/limits.js';
import { useCleanUp } from '../support/clean-up.js';

/** Gives a function that changes one shared limit until the end of the test. */
export function useSmallLimits() {
  const cleanUp = useCleanUp();
  return (name: keyof typeof SHARED_LIMITS, perToken: number, total: number) => {
    const usual = { ...SHARED_LIMITS[name] };
    Object.assign(SHARED_LIMITS[name], { perToken, total });
    cleanUp(() => Object.assign(SHARED_LIMITS[name], usual));
  };
}
