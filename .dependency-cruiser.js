/** Each folder, and the folders of ours that it may import besides itself. */
const layers = {
  'src/contract': [],
  'src/domain': ['src/contract'],
  'src/history': ['src/domain', 'src/contract'],
  'src/runtime': [],
  'src/database': [],
  'src/store': ['src/database', 'src/runtime'],
  projections: ['src/contract', 'src/domain', 'src/history', 'src/runtime', 'src/database', 'src/store'],
  'src/server': ['src/(contract|domain|history|runtime|database|store)', 'projections'],
  'src/client': ['src/contract'],
  'src/mcp': ['src/client', 'src/contract', 'src/history'],
  'src/web': ['src/client', 'src/contract', 'src/history'],
  'src/cli': ['src/client', 'src/contract', 'src/history', 'src/mcp', 'src/server'],
};

export default {
  forbidden: [
    ...Object.entries(layers).map(([folder, allowed]) => ({
      name: `imports-of-${folder}`,
      severity: 'error',
      from: { path: `^${folder}/` },
      to: {
        path: '^(src|projections|test|bench)/',
        pathNot: [folder, ...allowed].map((path) => `^${path}/`),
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
      from: { path: '^src/(contract|domain|history)/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'domain-takes-only-types-from-the-contract',
      severity: 'error',
      from: { path: '^src/domain/' },
      to: { path: '^src/contract/', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
