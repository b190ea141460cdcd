import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';

const BUILD = join(dirname(createRequire(import.meta.url).resolve('shiplock/package.json')), 'dist');

/** Only these get the page, so that a mistyped API path still gets a problem. */
const PAGES = [
  '/',
  '/projects/*',
  '/insights',
  '/insights/samples',
  '/timeline',
  '/audit',
  '/freezes',
  '/approvals',
  '/policies',
  '/locks',
  '/tokens',
  '/login',
  '/sign-in/:provider/callback',
];

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    ...['script', 'style', 'img', 'connect', 'worker'].map((kind) => `${kind}-src 'self'`),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
};

/** The built dashboard and the client package. They hold no data, so they need no token. */
export async function servePages(fastify: FastifyInstance): Promise<void> {
  fastify.addHook('onRequest', (_request, reply, done) => {
    reply.headers(HEADERS);
    done();
  });
  // An asset's name changes with its content.
  await fastify.register(fastifyStatic, {
    root: join(BUILD, 'web/assets'),
    prefix: '/assets/',
    index: false,
    immutable: true,
    maxAge: '365d',
  });
  const files = [
    ...PAGES.map((url) => [url, 'web/index.html'] as const),
    ['/client.tgz', 'client.tgz'] as const,
  ];
  for (const [url, file] of files) {
    fastify.route({
      method: ['GET', 'HEAD'],
      url,
      handler: (_request, reply) =>
        reply.header('cache-control', 'no-cache').sendFile(file, BUILD, {
          cacheControl: false,
          // Both come from the file's date, which is the same in every npm package.
          etag: false,
          lastModified: false,
        }),
    });
  }
}
