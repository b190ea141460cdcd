// The SDK's declarations, with the types that zod infers written out, so that users need no zod.
import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';

const BUILT = 'dist/src';
const CONTRACT = `${BUILT}/contract/index.d.ts`;
/** They hold plain values, which the SDK exports, and are shipped as they are. */
const PLAIN_FILES = ['contract/errors.d.ts', 'contract/limits.d.ts'];
/** These describe the schemas themselves, and only the server uses them. */
const SERVER_TYPES = ['Route', 'Routes'];

/** Each file's text, by its path. */
export function clientTypes() {
  // Listed from the sources, since the build's folder keeps the output of files that are gone.
  const sdk = readdirSync('src/client', { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => `client/${name.replace(/\.ts$/, '.d.ts')}`);
  return {
    ...Object.fromEntries(
      [...sdk, ...PLAIN_FILES].map((path) => [path, readFileSync(`${BUILT}/${path}`, 'utf8')]),
    ),
    'contract/index.d.ts': contractTypes(),
  };
}

function contractTypes() {
  const program = ts.createProgram([CONTRACT], {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    lib: ['lib.es2023.d.ts'],
    types: [],
  });
  const checker = program.getTypeChecker();
  const declarations = program
    .getSourceFiles()
    .filter(({ fileName }) => /dist\/src\/contract\/(?!errors\.|limits\.)/.test(fileName))
    .flatMap((file) => [...file.statements])
    .filter((node) => ts.isTypeAliasDeclaration(node) || ts.isInterfaceDeclaration(node))
    .filter((node) => !SERVER_TYPES.includes(node.name.text));

  const writtenOut = (node) =>
    checker.typeToString(
      checker.getTypeFromTypeNode(node),
      undefined,
      ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.InTypeAlias,
    );
  const isPlainAlias = (node) => ts.isTypeAliasDeclaration(node) && !node.typeParameters;

  /** The source of a generic type or an interface, except where it refers to zod. */
  function withoutZod(node) {
    if (ts.isTypeReferenceNode(node) && node.getText().startsWith('z.')) return ` ${writtenOut(node)}`;
    const children = node.getChildren().filter((child) => !ts.isJSDoc(child));
    return children.length > 0 ? children.map(withoutZod).join('') : node.getFullText();
  }

  const types = declarations.map((node) =>
    isPlainAlias(node)
      ? `export type ${node.name.text} = ${writtenOut(node.type)};`
      : withoutZod(node).trim(),
  );
  // Editors then show "Deployment" where zod knows only its forty fields.
  const deployment = writtenOut(declarations.find((node) => node.name.text === 'Deployment').type);
  const named = types.map((text) =>
    text.startsWith('export type Deployment =') ? text : text.replaceAll(deployment, 'Deployment'),
  );
  return ["import type { ErrorCode } from './errors.js';", 'export type { ErrorCode };', ...named, ''].join(
    '\n',
  );
}
