import type { CommandBus } from '@nestjs/cqrs';
import type { CreatedToken, TokenBody } from '../../contract/index.js';
import { hashSecret } from '../../runtime/ids.js';
import { ChangeControl } from '../control/change-control.command.js';
import type { Caller } from '../http/call.js';
import { newApiToken } from './admin-token.js';

/** Makes the secret, of which the log gets only the hash. */
export async function createToken(
  commands: CommandBus,
  caller: Caller,
  body: TokenBody,
): Promise<CreatedToken> {
  const token = newApiToken();
  const command = { type: 'createToken', body, tokenHash: hashSecret(token) } as const;
  return { ...(await commands.execute(new ChangeControl(caller, command))), token };
}
