import type { Command } from 'commander';
import { messageOf } from '../../client/errors.js';
import { connectAs, type ConnectOptions, serverUrl, withConnection } from '../connect.js';
import { CliError, exitCodeOf } from '../exit.js';
import { printResult, tell } from '../output.js';
import { readLogin, removeLogin } from '../stored-login.js';

export function define(command: Command): void {
  command
    .description(
      'End the session of `shiplock login` on the server. A deploy that runs under it loses its claim.',
    )
    .option('--local', 'only delete the stored token, for a server that cannot be reached');
  withConnection(command).action(async (options: ConnectOptions & { local?: boolean }) => {
    const url = serverUrl(options);
    const login = readLogin(url);
    if (!login) return printResult({ name: null }, options, `You are not signed in to ${url}.`);
    if (!options.local) await endSessions([login.token, ...login.earlierTokens], options);
    removeLogin(url);
    const done = options.local
      ? `The token of ${login.name} is deleted here. On the server, its session lasts until it expires.`
      : `${login.name} is signed out of ${url}.`;
    printResult({ name: login.name }, options, done);
    if (process.env.SHIPLOCK_TOKEN) tell('SHIPLOCK_TOKEN is set, and still works.', 'yellow');
  });
}

async function endSessions(tokens: readonly string[], options: ConnectOptions): Promise<void> {
  try {
    for (const token of tokens)
      await connectAs(token, options).request('POST', '/auth/sign-out', { repeatable: true });
  } catch (error) {
    throw new CliError(
      `${messageOf(error)} You are still signed in. Try again, or add --local to only delete the token here.`,
      exitCodeOf(error),
    );
  }
}
