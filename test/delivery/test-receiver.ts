import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createLog } from '../../src/server/observability/log.js';
import { createTestStorage } from '../support/database.js';
import { ManualClock } from '../support/manual-clock.js';
import { startReplica } from '../support/replica.js';
import { until } from '../support/until.js';

const KEY = Buffer.from('a key that signs only in the tests');
export const SECRET = `whsec_${KEY.toString('base64')}`;
export const PUBLIC_URL = 'https://shiplock.example';

type CleanUp = (step: () => unknown) => void;
type Answer = number | [number, Record<string, string>] | 'hang';

export interface Received {
  id: string;
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
  payload: any;
  /** By the specification's own recipe, and not by the library that signed it. */
  isSigned: boolean;
}

export function signatureOf({ headers, raw }: Pick<Received, 'headers' | 'raw'>, secret: string) {
  const hmac = createHmac('sha256', Buffer.from(secret.replace('whsec_', ''), 'base64'));
  return `v1,${hmac.update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${raw}`).digest('base64')}`;
}

/** A loopback server that records what it is sent, and answers as `answer` says. */
export async function startReceiver(cleanUp: CleanUp, answer: (message: Received) => Answer = () => 204) {
  const server = createServer(async (request, response) => {
    const { headers, url: path = '' } = request;
    const [id, raw] = [String(headers['webhook-id']), await text(request)];
    const isSigned = headers['webhook-signature'] === signatureOf({ headers, raw }, SECRET);
    const message = { id, path, headers, raw, payload: JSON.parse(raw), isSigned };
    receiver.received.push(message);
    const reply = receiver.answer(message);
    if (reply !== 'hang') response.writeHead(...((Array.isArray(reply) ? reply : [reply]) as [number])).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks/private-path`,
    answer,
    received: [] as Received[],
    /** Waits for at least `count` messages, and gives all. */
    read: (count: number) => until(() => receiver.received.length >= count && receiver.received),
    versions: () => receiver.received.map(({ payload }) => payload.deployment.version),
    hangUp: () => server.closeAllConnections(),
  };
  cleanUp(() => server.close().closeAllConnections());
  return receiver;
}

/** A new store on a manual clock, for replicas that each test configures for itself. */
export async function newSite(cleanUp: CleanUp, options?: Parameters<typeof createTestStorage>[0]) {
  const { settings: storage, drop } = await createTestStorage(options);
  cleanUp(drop);
  const clock = new ManualClock();
  const logged: string[] = [];
  const log = createLog('debug', { write: (line) => logged.push(line) });
  return {
    storage,
    clock,
    logged,
    async start(variables: Record<string, string> = {}) {
      const replica = await startReplica(storage, { clock, log }, variables);
      cleanUp(replica.stop);
      return replica;
    },
    /** With a configuration file, in which each entry's `urlEnv` names one of `receivers`. */
    startWith(
      receivers: Record<string, { url: string }>,
      webhooks: object[],
      variables: Record<string, string> = {},
    ) {
      const file = join(storage.dataDir, 'shiplock.yml');
      const entries = webhooks.map((entry) => ({ secretEnv: 'SECRET', ...entry }));
      writeFileSync(file, JSON.stringify({ publicUrl: PUBLIC_URL, webhooks: entries }));
      const urls = Object.fromEntries(Object.entries(receivers).map(([name, { url }]) => [name, url]));
      return this.start({ SHIPLOCK_CONFIG: file, SECRET, ...urls, ...variables });
    },
    /** Lets time race until `check` holds, so that no backoff is waited out. */
    hurry: <Value>(check: () => Value, secondsPerStep = 5) =>
      until(() => (clock.advance(secondsPerStep), check()), { intervalMs: 50 }),
  };
}

export const webhooksTo = (...receivers: { url: string }[]) => ({
  SHIPLOCK_WEBHOOK_URLS: receivers.map(({ url }) => url).join(', '),
  SHIPLOCK_WEBHOOK_SECRET: SECRET,
});

export const dispatchTo = ({ url }: { url: string }) => ({
  SHIPLOCK_ORCHESTRATOR_URL: url,
  SHIPLOCK_ORCHESTRATOR_SECRET: SECRET,
});
