import { readFileSync } from 'node:fs';

// npm also takes `true` for this list, but dependency-cruiser does not.
test('the server package bundles every dependency, which is what locks their versions', () => {
  const { dependencies, bundleDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(bundleDependencies.toSorted()).toEqual(Object.keys(dependencies).toSorted());
});
