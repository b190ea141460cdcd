import fc from 'fast-check';
import { matchesPattern, policiesFor, proposedPolicies } from '../../src/domain/index.js';

const text = (...letters: string[]) =>
  fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 4 });
const place = (name: fc.Arbitrary<string>) => fc.record({ project: name, environment: name });

test('the index finds exactly the policies whose patterns match', () => {
  fc.assert(
    fc.property(
      fc.array(place(text('a', 'b', '*')), { minLength: 20 }),
      place(text('a', 'b')),
      (patterns, asked) => {
        const set = proposedPolicies(patterns.map((each, index) => ({ name: `p${index}`, ...each })));
        const matching = set.items.filter(
          ({ project, environment }) =>
            matchesPattern(project, asked.project) && matchesPattern(environment, asked.environment),
        );
        expect(policiesFor(set, asked)).toEqual(matching);
      },
    ),
    { seed: 19, numRuns: 300 },
  );
});
