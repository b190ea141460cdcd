import type { Command } from 'commander';
import { messageOf } from '../../client/errors.js';
import { defaultTransport } from '../../client/node-transport.js';
import { LIMITS } from '../../contract/limits.js';
import { CliError } from '../exit.js';
import { withExamples } from '../options.js';
import { tell } from '../output.js';

export function define(command: Command): void {
  command
    .description(
      'Report from inside a command of `run` or `worker`. Elsewhere it warns and exits 0, so that a script also works without Shiplock.',
    )
    .argument('[text...]', 'what the deploy is doing now')
    .option('--url <url>', 'where the result can be seen; reported with the outcome');
  withExamples(
    command,
    'shiplock progress "uploading assets"',
    'shiplock progress --url https://shop.example.com',
  );
  command.action(async (words: string[], { url }: { url?: string }) => {
    if (words.length === 0 && url === undefined) throw new CliError('Give a text, or --url.');
    if (url && url.length > LIMITS.urlLength)
      throw new CliError(`--url must be at most ${LIMITS.urlLength} characters.`);
    try {
      if (url !== undefined) await report('/url', url);
      if (words.length > 0) await report('', words.join(' ').slice(0, LIMITS.progressLength));
    } catch (error) {
      tell(`Nothing was reported: ${messageOf(error)}`);
    }
  });
}

async function report(path: string, body: string): Promise<void> {
  const address = process.env.SHIPLOCK_PROGRESS_URL;
  if (!address) throw new Error('this is not inside `shiplock run` or `shiplock worker`.');
  const { status } = await defaultTransport({
    method: 'POST',
    url: new URL(address + path),
    headers: {},
    body,
    signal: AbortSignal.timeout(5000),
  });
  if (status !== 204) throw new Error(`HTTP ${status}.`);
}
