import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Claim, LIMITS } from '../../client/index.js';
import type { JoinAnswer, JoinRequest } from './enclosing-claim.js';

/** A server that is down must not slow the deploy. */
const ANSWER_WITHIN_MS = 1000;

/**
 * Where a command reports: a POST of plain text to `url` is progress, and one to `url/url` is the deployment's URL.
 * A `run` inside the command asks at `url/join` to share the claim.
 * So the command needs neither the API token nor the claim token. The random path keeps other local users out.
 */
export async function serveProgress(
  claim: Pick<Claim, 'progress' | 'url'>,
  join: (request: JoinRequest) => JoinAnswer | undefined,
): Promise<{ url: string; close: () => void }> {
  const path = `/${randomUUID()}`;
  const handlers = new Map<string | undefined, (body: string) => unknown>([
    [
      path,
      (body) => Promise.race([claim.progress(body), sleep(ANSWER_WITHIN_MS, undefined, { ref: false })]),
    ],
    [`${path}/url`, (body) => void (claim.url = body)],
    [`${path}/join`, (body) => join(JSON.parse(body) as JoinRequest)],
  ]);
  const server = createServer((request, response) => {
    const answer = (status: number, body?: unknown): void =>
      void response.writeHead(status, { connection: 'close' }).end(JSON.stringify(body));
    const handler = handlers.get(request.url);
    if (request.method !== 'POST' || !handler) return answer(404);
    if (!(Number(request.headers['content-length']) <= LIMITS.bodyBytes)) return answer(413);
    text(request)
      .then((body) => handler(body.trim()))
      .then((result) => answer(result ? 200 : 204, result))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    close: () => server.close().closeAllConnections(),
  };
}
