import { availableParallelism } from 'node:os';

// Fastify's plugins `require` these ESM-only packages, which Jest cannot do on Node 20 unless they are transformed.
const requiredEsmPackages = ['path-to-regexp', 'content-disposition', 'cookie', 'set-cookie-parser'];

const swcOptions = {
  jsc: {
    target: 'es2022',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true },
  },
};

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // Much of a test is waiting on other processes, so even two cores can take three.
  maxWorkers: Math.max(3, availableParallelism() - 1),
  // Jest cannot free a test file's ES modules, and a worker that keeps them all grows to gigabytes and slows down.
  workerIdleMemoryLimit: '600MB',
  testTimeout: 30_000,
  globalSetup: '<rootDir>/test/support/global-setup.ts',
  globalTeardown: '<rootDir>/test/support/global-teardown.ts',
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^(\\.{1,2}/.*)\\.js$': '$1',
    '^#transport$': '<rootDir>/src/client/node-transport.ts',
  },
  transform: { '\\.[jt]s$': ['@swc/jest', swcOptions] },
  transformIgnorePatterns: [
    `/node_modules/(?!(.*/node_modules/)?(${requiredEsmPackages.join('|')})/)`,
    '/dist/src/',
  ],
};
