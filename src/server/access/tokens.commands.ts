import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { CreatedToken, TokenBody, TokenInfo } from '../../contract/index.js';
import { eventOn, findToken, SYSTEM_PRINCIPAL } from '../../domain/index.js';
import type { Caller } from '../http/endpoint.js';
import { invalid, Refusal } from '../http/refusal.js';
import { hashSecret } from '../ids.js';
import { newApiToken } from './admin-token.js';
import { ADMIN } from './authenticator.js';
import { Control } from './control.js';

export class CreateToken extends Command<CreatedToken | Refusal> {
  constructor(
    readonly caller: Caller,
    readonly body: TokenBody,
  ) {
    super();
  }
}

@CommandHandler(CreateToken)
export class CreateTokenHandler implements ICommandHandler<CreateToken> {
  constructor(private readonly control: Control) {}

  execute({ caller, body }: CreateToken): Promise<CreatedToken | Refusal> {
    const { name, role, projects = null, environments = null, expiresAt = null } = body;
    const token = newApiToken();
    return this.control.change<CreatedToken | Refusal>(caller, (state, occasion) => {
      if (expiresAt && Date.parse(expiresAt) <= occasion.now)
        return { answer: invalid('expiresAt', 'is in the past') };
      if (name === ADMIN.name || name === SYSTEM_PRINCIPAL)
        return { answer: invalid('name', `"${name}" is reserved`) };
      if (findToken(state, name))
        return {
          answer: new Refusal(
            'name_taken',
            `There is a token named "${name}". Revoke it, or choose another name.`,
          ),
        };
      const created = eventOn(occasion, 'TokenCreated', null, {
        name,
        role,
        projects,
        environments,
        expiresAt,
      });
      return {
        event: { ...created, secrets: { tokenHash: hashSecret(token) } },
        answer: { ...created.data, createdBy: created.principal, createdAt: created.at, token },
      };
    });
  }
}

export class RevokeToken extends Command<TokenInfo | Refusal> {
  constructor(
    readonly caller: Caller,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(RevokeToken)
export class RevokeTokenHandler implements ICommandHandler<RevokeToken> {
  constructor(private readonly control: Control) {}

  execute({ caller, name }: RevokeToken): Promise<TokenInfo | Refusal> {
    return this.control.change<TokenInfo | Refusal>(caller, (state, occasion) => {
      if (name === ADMIN.name)
        return { answer: invalid('name', 'the admin token is a setting of the server; change it there') };
      const token = findToken(state, name);
      if (!token) return { answer: new Refusal('not_found', `There is no token named "${name}".`) };
      return { event: eventOn(occasion, 'TokenRevoked', null, { name }), answer: token };
    });
  }
}
