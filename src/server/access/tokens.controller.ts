import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { CreatedToken, Principal, TokenInfo, TokenList } from '../../contract/index.js';
import { presentTokens } from '../../domain/index.js';
import { hashSecret } from '../../runtime/ids.js';
import { ChangeControl } from '../control/change-control.command.js';
import { Control } from '../control/control.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { newApiToken } from './admin-token.js';
import { createToken } from './create-token.js';
import { requireTokenManager } from './scope.js';

@Controller()
export class TokensController {
  constructor(
    private readonly commands: CommandBus,
    private readonly control: Control,
  ) {}

  @Endpoint('whoami')
  whoami({ principal }: Call<'whoami'>): Principal {
    return principal;
  }

  @Endpoint('listTokens')
  async list({ principal }: Call<'listTokens'>): Promise<TokenList> {
    requireTokenManager(principal);
    await this.control.confirm();
    return {
      items: presentTokens(this.control.state).sort((left, right) => (left.name < right.name ? -1 : 1)),
    };
  }

  @Endpoint('createToken')
  create(call: Call<'createToken'>): Promise<CreatedToken> {
    requireTokenManager(call.principal);
    return createToken(this.commands, call, call.body);
  }

  @Endpoint('rotateToken')
  async rotate(call: Call<'rotateToken'>): Promise<CreatedToken> {
    requireTokenManager(call.principal);
    const token = newApiToken();
    const command = {
      type: 'rotateToken',
      ...call.params,
      body: call.body,
      tokenHash: hashSecret(token),
    } as const;
    return { ...(await this.commands.execute(new ChangeControl(call, command))), token };
  }

  @Endpoint('revokeToken')
  revoke(call: Call<'revokeToken'>): Promise<TokenInfo> {
    requireTokenManager(call.principal);
    return this.commands.execute(new ChangeControl(call, { type: 'revokeToken', name: call.params.name }));
  }
}
