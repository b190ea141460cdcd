/** Each folder, and the folders of ours that it may import besides itself and `src/collections`. */
const layers = {
  'src/collections': [],
  'src/contract': [],
  'src/domain': ['src/contract'],
  'src/wording': ['src/contract'],
  'src/guarantees': ['src/(contract|domain|wording)'],
  'src/replay': ['src/(contract|domain|wording|guarantees)'],
  'src/config': ['src/contract'],
  'src/runtime': [],
  'src/database': [],
  'src/store': ['src/database', 'src/runtime'],
  projections: ['src/(contract|domain|runtime|database|store)'],
  'src/server': [
    'src/(contract|domain|wording|guarantees|replay|config|runtime|database|store)',
    'projections',
  ],
  'src/client': ['src/contract'],
  'src/mcp': ['src/client', 'src/contract', 'src/(wording|replay)'],
  'src/web': ['src/client', 'src/contract', 'src/(wording|replay)'],
  'src/cli': ['src/client', 'src/contract', 'src/(wording|replay)', 'src/config', 'src/mcp', 'src/server'],
};

export default {
  forbidden: [
    ...Object.entries(layers).map(([folder, allowed]) => ({
      name: `imports-of-${folder}`,
      severity: 'error',
      from: { path: `^${folder}/` },
      to: {
        path: '^(src|projections|test|bench)/',
        pathNot: [folder, 'src/collections', ...allowed].map((path) => `^${path}/`),
      },
    })),
    {
      name: 'cli-loads-the-server-lazily',
      severity: 'error',
      from: { path: '^src/cli/' },
      to: { path: '^src/server/', dependencyTypesNot: ['dynamic-import', 'type-only'] },
    },
    {
      name: 'nest-stays-in-the-server',
      severity: 'error',
      from: { pathNot: '^src/server/' },
      to: { path: 'node_modules/@nestjs/' },
    },
    {
      name: 'pure-code-has-no-io',
      severity: 'error',
      from: { path: '^src/(contract|domain|wording|guarantees|replay)/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'domain-takes-only-types-from-the-contract',
      severity: 'error',
      from: { path: '^src/domain/' },
      to: { path: '^src/contract/', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'wording-takes-only-types-from-the-contract',
      comment: 'The contract loads zod, which would slow the start of every command.',
      severity: 'error',
      from: { path: '^src/wording/' },
      to: { path: '^(src/contract/|node_modules/)', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
