import { findKey, NO_KEYS, rememberKey } from '../../src/domain/request-keys.js';

const DAY = 24 * 3600 * 1000;
const used = (hash, usedAt = 0) => ({
  hash,
  fingerprint: 'f',
  deploymentId: `dep_${hash}_${usedAt}`,
  usedAt,
});

test("a project's latest 1,000 keys are kept", () => {
  const keys = Array.from({ length: 1001 }, (_, n) => used(`k${n}`)).reduce(rememberKey, NO_KEYS);
  expect([0, 1, 1000].map((n) => findKey(keys, used(`k${n}`), 0)?.deploymentId)).toEqual([
    undefined,
    'dep_k1_0',
    'dep_k1000_0',
  ]);
});

test('a key lasts 24 hours, and can then be used anew', () => {
  const keys = rememberKey(NO_KEYS, used('k'));
  expect([DAY - 1, DAY].map((now) => findKey(keys, used('k'), now)?.deploymentId)).toEqual([
    'dep_k_0',
    undefined,
  ]);
  expect(findKey(rememberKey(keys, used('k', DAY)), used('k'), DAY)?.usedAt).toBe(DAY);
});
