import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Claim, LIMITS } from '../../client/index.js';

/** A server that is down must not slow the deploy. */
const ANSWER_WITHIN_MS = 1000;

/**
 * Where a command reports: a POST of plain text to `url` is progress, and one to `url/url` is the deployment's URL.
 * So the command needs neither the API token nor the claim token. The random path keeps other local users out.
 */
export async function serveProgress(claim: Claim): Promise<{ url: string; close: () => void }> {
  const path = `/${randomUUID()}`;
  const server = createServer((request, response) => {
    const answer = (status: number): void => void response.writeHead(status, { connection: 'close' }).end();
    if (request.method !== 'POST' || (request.url !== path && request.url !== `${path}/url`))
      return answer(404);
    if (!(Number(request.headers['content-length']) <= LIMITS.bodyBytes)) return answer(413);
    text(request)
      .then(async (body) => {
        if (request.url !== path) claim.url = body.trim();
        else
          await Promise.race([
            claim.progress(body.trim()),
            sleep(ANSWER_WITHIN_MS, undefined, { ref: false }),
          ]);
        answer(204);
      })
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    close: () => server.close().closeAllConnections(),
  };
}
