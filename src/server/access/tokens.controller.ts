import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { CreatedToken, Principal, TokenInfo, TokenList } from '../../contract/index.js';
import { type Call, Endpoint } from '../http/endpoint.js';
import { Refusal } from '../http/refusal.js';
import { Control } from './control.js';
import { managesTokens } from './scope.js';
import { CreateToken, RevokeToken } from './tokens.commands.js';

export function requireTokenManager(principal: Principal): void {
  if (!managesTokens(principal))
    throw new Refusal('forbidden', 'Only an admin token with no scope may manage tokens.');
}

@Controller()
export class TokensController {
  constructor(
    private readonly commands: CommandBus,
    private readonly control: Control,
  ) {}

  @Endpoint('whoami')
  whoami({ principal: { name, role, projects, environments, expiresAt } }: Call<'whoami'>): Principal {
    return { name, role, projects, environments, expiresAt };
  }

  @Endpoint('listTokens')
  async list({ principal }: Call<'listTokens'>): Promise<TokenList> {
    requireTokenManager(principal);
    await this.control.confirm();
    return {
      items: this.control.state.tokensByHash
        .toList()
        .sortBy((token) => token.name)
        .toArray(),
    };
  }

  @Endpoint('createToken')
  create(call: Call<'createToken'>): Promise<CreatedToken | Refusal> {
    requireTokenManager(call.principal);
    return this.commands.execute(new CreateToken(call, call.body));
  }

  @Endpoint('revokeToken')
  revoke(call: Call<'revokeToken'>): Promise<TokenInfo | Refusal> {
    requireTokenManager(call.principal);
    return this.commands.execute(new RevokeToken(call, call.params.name));
  }
}
