// Bundles the compiled CLI and SDK into dist/client.tgz, a package with no dependencies and no install scripts.
// The same sources give the same bytes on any machine, so that users can pin the checksum.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { gzipSync } from 'fflate';
import { createTar } from 'nanotar';
import { build } from 'vite';
import { clientTypes } from './client-types.js';

const { name, version, description, license, engines } = JSON.parse(readFileSync('package.json', 'utf8'));

const MANIFEST = {
  ...{ name, version, description, license, engines },
  bin: { shiplock: 'cli/main.js' },
  exports: {
    './client': {
      types: './sdk/types/client/index.d.ts',
      node: './sdk/node/client.js',
      default: './sdk/browser/client.js',
    },
    './package.json': './package.json',
  },
};

const withoutServer = {
  name: 'without-server',
  enforce: 'pre',
  resolveId: (source, importer) =>
    source.startsWith('.') && resolve(importer, '..', source).startsWith(resolve('dist/src/server') + sep)
      ? resolve('dist/src/cli/no-server.js')
      : undefined,
};

/** Each file's text, by its path in the package. */
async function bundle(folder, input, { target = 'node', format = 'es' } = {}) {
  const { output } = await build({
    configFile: false,
    logLevel: 'warn',
    envDir: false,
    plugins: [withoutServer],
    ssr: { noExternal: true, target },
    build: {
      ssr: true,
      ssrEmitAssets: true,
      write: false,
      license: { fileName: 'third-party-licenses.md' },
      rolldownOptions: {
        input,
        // The proxy library asks for it only if it is told to use Kerberos.
        external: ['kerberos'],
        // Those comments would hold this machine's paths.
        experimental: { attachDebugInfo: 'none' },
        // In one folder, since the guard's file is looked for beside the code that starts it.
        output: {
          format,
          strict: true,
          dynamicImportInCjs: false,
          entryFileNames: '[name].js',
          chunkFileNames: '[name].part.js',
          comments: { jsdoc: false },
        },
      },
    },
  });
  return Object.fromEntries(output.map((file) => [`${folder}/${file.fileName}`, file.code ?? file.source]));
}

const client = 'dist/src/client/index.js';
const cli = { main: 'dist/src/cli/main.js', 'guard-process': 'dist/src/cli/supervise/guard-process.js' };
const files = {
  'package.json': `${JSON.stringify(MANIFEST, null, 2)}\n`,
  LICENSE: readFileSync('LICENSE', 'utf8'),
  // Node starts CommonJS sooner than it starts modules.
  ...(await bundle('cli', cli, { format: 'cjs' })),
  'sdk/package.json': '{ "type": "module" }\n',
  ...(await bundle('sdk/node', { client })),
  ...(await bundle('sdk/browser', { client }, { target: 'webworker' })),
  ...Object.fromEntries(Object.entries(clientTypes()).map(([path, text]) => [`sdk/types/${path}`, text])),
};

// A fixed date, and a gzip in JavaScript: the output of Node's own varies with its version and with the processor.
const entries = Object.keys(files)
  .sort()
  .map((path) => ({
    name: `package/${path}`,
    data: files[path],
    attrs: { mode: path === MANIFEST.bin.shiplock ? '755' : '644', mtime: Date.UTC(2000, 0) },
  }));
writeFileSync('dist/client.tgz', gzipSync(createTar(entries), { mtime: 0 }));
