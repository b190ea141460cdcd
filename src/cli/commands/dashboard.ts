import type { Command } from 'commander';
import { hasCode } from '../../client/errors.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { printResult, tell } from '../output.js';
import { SIGN_IN_LINK_USE, signInLink } from '../sign-in-link.js';

export function define(command: Command): void {
  withConnection(command).action(async (options: ConnectOptions) => {
    const api = connect(options);
    try {
      const { code, expiresAt } = await api.createSignInCode();
      const url = signInLink(api.url, code);
      if (!options.json) tell(`${SIGN_IN_LINK_USE}:`);
      printResult({ url, expiresAt }, options, url);
    } catch (error) {
      if (!hasCode(error, 'forbidden')) throw error;
      const url = `${api.url}/`;
      tell(
        'Only an admin token with no scope gets a sign-in link. Open this address, and sign in or paste your token:',
      );
      printResult({ url, expiresAt: null }, options, url);
    }
  });
}
