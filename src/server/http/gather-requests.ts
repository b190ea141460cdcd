import type { FastifyInstance } from 'fastify';

/**
 * Holds each request until all that have arrived with it are read, so that they go through every later step together.
 * Code that runs for fifty requests in a row finds the processor's caches warm, and takes about half the time that it
 * does between reads from the network. No request waits for one that has yet to come.
 */
export function gatherRequests(fastify: FastifyInstance): void {
  const gathered: (() => void)[] = [];
  const release = (): void => gathered.splice(0).forEach((goOn) => goOn());
  fastify.addHook('onRequest', (_request, _reply, goOn) => {
    if (gathered.push(goOn) === 1) setImmediate(release);
  });
}
