// Installs and builds whatever is missing or out of date. It runs before anything is installed, so it uses only Node.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SOURCES = [
  'src',
  'projections',
  'examples',
  'scripts',
  'LICENSE',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'nest-cli.json',
];
const STAMP = 'dist/.built-from';

requireNode();
// npm runs this as `prepare` at the end of its own install, which must not start another.
if (!process.argv.includes('--no-install') && needsInstall()) {
  // No dependency needs its install script, and some would look for a compiler.
  // Some name a later Node than they need, and npm would print a page of warnings about that.
  npm('ci', '--include=dev', '--ignore-scripts', '--loglevel=error');
}

const sources = fingerprint();
if (!existsSync('dist/src')) {
  // Its record of earlier work would make the compiler skip files that are gone.
  rmSync('dist/.tsbuildinfo', { force: true });
  build();
} else if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== sources) {
  build();
}

function requireNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return;
  console.error(`Shiplock needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

function needsInstall() {
  // A linked folder is someone else's to manage, and `npm ci` would empty it.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  // npm writes this list last, so an interrupted install has none.
  const installedList = 'node_modules/.package-lock.json';
  if (!existsSync(installedList)) return true;
  const installed = packagesIn(installedList);
  return Object.entries(packagesIn('package-lock.json')).some(([path, { version, optional }]) =>
    path in installed ? installed[path].version !== version : path !== '' && !optional,
  );
}

function packagesIn(lockfile) {
  return JSON.parse(readFileSync(lockfile, 'utf8')).packages;
}

/** Changes when a source file is added, removed or written. */
function fingerprint() {
  const hash = createHash('sha256');
  const add = (path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const name of readdirSync(path).sort()) add(join(path, name));
    else if (stats) hash.update(`${path} ${stats.size} ${stats.mtimeMs}\n`);
  };
  SOURCES.forEach(add);
  return hash.digest('hex');
}

function build() {
  rmSync(STAMP, { force: true });
  npm('run', 'build');
  writeFileSync(STAMP, sources);
}

function npm(...args) {
  // Progress goes to standard error, to keep standard output for the command that follows.
  const { status } = spawnSync(`npm ${args.join(' ')}`, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
