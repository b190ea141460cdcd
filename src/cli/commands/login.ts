import type { Command } from 'commander';
import { unexpectedAnswer } from '../../client/errors.js';
import { hasCode, type LoginCode, type Shiplock, ShiplockError } from '../../client/index.js';
import { pause } from '../../client/timing.js';
import { LIMITS } from '../../contract/limits.js';
import { newSessionToken } from '../../contract/session-token.js';
import { connectAs, type ConnectOptions, withConnection } from '../connect.js';
import { shortTime } from '../describe.js';
import { CliError, EXIT } from '../exit.js';
import { withExamples } from '../options.js';
import { printResult, tell } from '../output.js';
import { readLogin, writeLogin } from '../stored-login.js';

const POLL_MS = 1000;

export function define(command: Command): void {
  command.description(
    'Sign in as yourself, by confirming a code in the dashboard on any machine. Other commands then need no SHIPLOCK_TOKEN.',
  );
  withExamples(command, 'SHIPLOCK_URL=https://shiplock.example.com shiplock login');
  withConnection(command).action(async (options: ConnectOptions) => {
    const token = newSessionToken();
    const api = connectAs(token, options);
    const { code, url } = await askForCode(api);
    tell(`Within ${LIMITS.signInMinutes} minutes, open ${url} on any machine, and enter this code:`);
    tell(code, 'bold');
    // A dishonest server could pass on the code that it got from another, and so be signed in there.
    if (new URL(url).origin !== new URL(api.url).origin)
      tell(`Go on only if that address and ${api.url} are the same server.`, 'yellow');
    await confirmation(api, code);

    const principal = await api.whoami({ retryMs: 10_000 });
    const earlier = readLogin(api.url);
    const earlierTokens = earlier ? [earlier.token, ...earlier.earlierTokens] : [];
    const { name, role, expiresAt } = principal;
    writeLogin(api.url, { name, token, earlierTokens: earlierTokens.slice(0, LIMITS.sessionsPerPerson) });
    printResult(
      principal,
      options,
      `Signed in to ${api.url} as ${name} (${role}), until ${shortTime(expiresAt!)}.`,
    );
    if (process.env.SHIPLOCK_TOKEN)
      tell('SHIPLOCK_TOKEN is set, and commands use it until you unset it.', 'yellow');
    else if (options.url && options.url !== process.env.SHIPLOCK_URL)
      tell(`To use this server without --url, set SHIPLOCK_URL=${api.url}`);
  });
}

async function askForCode(api: Shiplock): Promise<LoginCode> {
  try {
    const answer = await api.request<LoginCode>('POST', '/auth/login/start', { repeatable: true });
    if (typeof answer.code !== 'string' || !URL.canParse(answer.url)) throw unexpectedAnswer(api.url, 200);
    return answer;
  } catch (error) {
    if (!hasCode(error, 'not_found')) throw error;
    throw new CliError(
      `${api.url} is too old for signing in. Set SHIPLOCK_TOKEN to an API token.`,
      EXIT.unauthorised,
    );
  }
}

/** It outlasts a restart of the server, for as long as the code may be good. */
async function confirmation(api: Shiplock, code: string): Promise<void> {
  const giveUpAt = performance.now() + LIMITS.signInMinutes * 60_000;
  for (;;) {
    await pause(POLL_MS);
    try {
      const answer = await api.request<{ confirmed: boolean }>('POST', '/auth/login/poll', {
        body: { code },
      });
      if (answer.confirmed) return;
    } catch (error) {
      if (!(error instanceof ShiplockError && error.passing) || performance.now() > giveUpAt) throw error;
    }
  }
}
