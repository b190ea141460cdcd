import fc from 'fast-check';
import { matchesPattern, patternsOverlap } from '../../src/domain/index.js';

const text = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 5 });
const [name, pattern] = [text('a', 'b'), text('a', 'b', '*')];
const byRegExp = (glob, subject) => new RegExp(`^${glob.replaceAll('*', '.*')}$`).test(subject);
const run = { seed: 1, numRuns: 1000 };

const everyName = [''];
for (const shorter of everyName) if (shorter.length < 8) everyName.push(`${shorter}a`, `${shorter}b`);

test('a pattern matches the names that the same regular expression does', () => {
  fc.assert(
    fc.property(pattern, name, (glob, subject) => matchesPattern(glob, subject) === byRegExp(glob, subject)),
    run,
  );
});

test('a pattern that covers another covers all its names', () => {
  fc.assert(
    fc.property(
      pattern,
      pattern,
      name,
      (outer, inner, subject) =>
        !matchesPattern(outer, inner) || !byRegExp(inner, subject) || byRegExp(outer, subject),
    ),
    run,
  );
});

test('two patterns overlap when some name fits both', () => {
  const someFits = (left, right) =>
    everyName.some((subject) => matchesPattern(left, subject) && matchesPattern(right, subject));
  fc.assert(
    fc.property(pattern, pattern, (left, right) => patternsOverlap(left, right) === someFits(left, right)),
    { ...run, numRuns: 300 },
  );
});
