import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type DeploymentRef, Shiplock } from '../src/client/index.js';

export const DEPLOYS = 100;
export const BYTES_PER_SECOND = 100_000;
export const LOAD_SECONDS = 15;
export const LAST_LINE = '\nthe last line\n';
const THIS_FILE = fileURLToPath(import.meta.url);

/** Coloured lines that compress about as well as a real build's. */
export function buildOutput(bytes: number): string {
  let text = '';
  while (text.length < bytes) {
    const hash = Math.random().toString(16).slice(2);
    text += `\x1b[32m+\x1b[0m compiled src/modules/${hash}/index.ts in ${Math.round(Math.random() * 900)} ms\n`;
  }
  return text.slice(0, bytes - LAST_LINE.length) + LAST_LINE;
}

/** Resolves as they begin. They run in a process of their own, so that their work is not in the caller's timings. */
export async function startLoudDeploys(
  url: string,
  token: string,
): Promise<{ ended: Promise<DeploymentRef[]> }> {
  const child = fork(THIS_FILE, [url, token]);
  const nextMessage = async (): Promise<unknown> => {
    const [message] = (await Promise.race([once(child, 'message'), once(child, 'disconnect')])) as unknown[];
    if (!message) throw new Error('The process that runs the deploys has failed.');
    return message;
  };
  await nextMessage();
  return { ended: nextMessage().finally(() => child.kill()) as Promise<DeploymentRef[]> };
}

async function runDeploys(client: Shiplock): Promise<void> {
  const output = buildOutput(BYTES_PER_SECOND * LOAD_SECONDS);
  const pieceBytes = BYTES_PER_SECOND / 10;
  process.send!('ready');
  const deploys = Array.from({ length: DEPLOYS }, async (_, index) => {
    await sleep(10 * index);
    const { deployment } = await client.withClaim(`loud-${index}`, 'production', {}, async (claim) => {
      const startedAt = performance.now();
      for (let tenths = 0; tenths < 10 * LOAD_SECONDS; tenths++) {
        await sleep(Math.max(startedAt + 100 * tenths - performance.now(), 0));
        claim.log(output.slice(tenths * pieceBytes, (tenths + 1) * pieceBytes));
      }
    });
    return deployment;
  });
  process.send!(await Promise.all(deploys));
}

if (process.argv[1] === THIS_FILE)
  await runDeploys(new Shiplock({ url: process.argv[2]!, token: process.argv[3]! }));
