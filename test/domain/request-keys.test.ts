import { countKeys, findKey, NO_KEYS, rememberKey } from '../../src/domain/request-keys.js';

const DAY = 24 * 3600 * 1000;
const used = (hash, usedAt = 0, principal = 'ci') => ({
  hash,
  fingerprint: 'f',
  principal,
  deploymentId: `dep_${hash}_${usedAt}`,
  usedAt,
});
const find = (keys, hash, now = 0, principal = 'ci') =>
  findKey(keys, { stored: { hash, fingerprint: 'f' } }, { principal, now })?.deploymentId;
const burst = (principal) => Array.from({ length: 1001 }, (_, n) => used(`k${n}`, 0, principal));

test("a principal's latest 1,000 keys are kept", () => {
  const keys = burst('ci').reduce(rememberKey, NO_KEYS);
  expect(['k0', 'k1', 'k1000'].map((hash) => find(keys, hash))).toEqual([
    undefined,
    'dep_k1_0',
    'dep_k1000_0',
  ]);
});

test("one principal's burst pushes out no other's keys", () => {
  expect(find([used('mine'), ...burst('previews')].reduce(rememberKey, NO_KEYS), 'mine')).toBe('dep_mine_0');
});

test('a key lasts 24 hours, and can then be used anew', () => {
  const keys = rememberKey(NO_KEYS, used('k'));
  expect([DAY - 1, DAY].map((now) => find(keys, 'k', now))).toEqual(['dep_k_0', undefined]);
  expect(find(rememberKey(keys, used('k', DAY)), 'k', DAY)).toBe(`dep_k_${DAY}`);
});

test('principals whose keys have all expired are forgotten', () => {
  expect(countKeys([...burst('gone'), used('k', DAY)].reduce(rememberKey, NO_KEYS))).toBe(1);
});

test('a key that format 1 stored is found by its former hash', () => {
  const presented = { stored: { hash: 'new', fingerprint: 'f' }, formerHash: 'old' };
  expect(findKey(rememberKey(NO_KEYS, used('old')), presented, { principal: 'ci', now: 0 })?.hash).toBe(
    'old',
  );
});
