import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  resolve: { alias: { '#transport': `${import.meta.dirname}/../client/transport.ts` } },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The content security policy allows no `data:` URL.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // The pages are one file. React would hold back a page loaded later for 300 ms, longer than it takes to fetch.
    chunkSizeWarningLimit: 700,
    license: { fileName: 'third-party-licenses.md' },
    // Libraries mark their modules for server components, of which there are none here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
