import fc from 'fast-check';
import { z } from 'zod';
import type { Random } from '../simulation/random.js';

const nested = (depth: number): unknown => (depth === 0 ? 0 : { a: nested(depth - 1) });

const AWKWARD_TEXTS = [
  ...[
    '',
    ' ',
    '\0',
    'a\nb',
    'a\r\nb',
    '\ud800',
    '\u2028',
    '🚢',
    'İ',
    '\\',
    '\\N',
    "'",
    '"',
    '%',
    '_',
    '*',
    ',',
  ],
  ...['{a}', 'NULL', '__proto__', 'constructor', '-1', '1e400', 'NaN', 'a'.repeat(128), 'é'.repeat(3000)],
];
const AWKWARD_TIMES = [
  ...[
    '1970-01-01T00:00:00Z',
    '9999-12-31T23:59:59.999Z',
    '0000-01-01T00:00:00Z',
    '9999-12-31T23:59:59-23:59',
  ],
  ...['2027-02-30T00:00:00Z', '2016-12-31T23:59:60Z', '+275760-09-13T00:00:00Z'],
];
const AWKWARD = [
  ...AWKWARD_TEXTS,
  ...AWKWARD_TIMES,
  ...[null, true, 0, -1, 0.5, 2 ** 31, 2 ** 53, 1e308, [], [[]], ['a', 'a'], {}, nested(15), nested(500)],
  JSON.parse('{"__proto__": {"a": 1}, "toString": 1}'),
];

export const awkward = (random: Random): any => random.pick(AWKWARD);

/** Makes values from a schema: mostly ones that fit it, often at its edges, and now and then ones that do not. */
export class Values {
  private readonly described = new Map<z.ZodType, unknown>();

  /** `known` offers values that mean something to the server, by the name of their field. */
  constructor(
    private readonly random: Random,
    private readonly known: (field: string) => unknown,
  ) {}

  of(schema: z.ZodType | undefined) {
    if (!schema) return undefined;
    if (!this.described.has(schema))
      this.described.set(schema, z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
    return this.from(this.described.get(schema), '');
  }

  private from(schema: any, field: string): any {
    const { random } = this;
    if (field && random.chance(0.04)) return awkward(random);
    const known = random.chance(0.9) ? this.known(field) : undefined;
    if (known !== undefined) return known;
    if (schema.anyOf) return this.from(random.pick(schema.anyOf), field);
    if (schema.enum) return random.pick(schema.enum);
    switch (schema.type) {
      case 'object': {
        if (!schema.properties) return { [random.pick(AWKWARD_TEXTS)]: awkward(random) };
        const names = Object.keys(schema.properties).filter(
          (name) => schema.required?.includes(name) || random.chance(0.3),
        );
        return Object.fromEntries(names.map((name) => [name, this.from(schema.properties[name], name)]));
      }
      case 'array':
        return Array.from({ length: random.whole(0, 3) }, () => this.from(schema.items, field));
      case 'boolean':
        return random.chance(0.5);
      case 'string':
        return this.text(schema);
      default:
        return random.pick([schema.minimum ?? 0, schema.maximum ?? 1, random.whole(1, 60)]);
    }
  }

  private text({ format, pattern, maxLength = 5000 }: any) {
    const { random } = this;
    if (format === 'date-time') {
      const near = new Date((this.known('now') as number) + random.between(-60_000, 60_000));
      return random.chance(0.3) ? random.pick(AWKWARD_TIMES) : near.toISOString();
    }
    if (!pattern) return random.pick(['text', 'x'.repeat(maxLength), random.pick(AWKWARD_TEXTS)]);
    return fc.sample(fc.stringMatching(new RegExp(pattern)), {
      seed: random.whole(0, 2 ** 31),
      numRuns: 1,
    })[0];
  }
}
