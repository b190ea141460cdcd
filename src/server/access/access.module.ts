import { Module } from '@nestjs/common';
import { AdminTokenAgreement } from './admin-token-agreement.js';
import { Authenticator } from './authenticator.js';
import { Control } from './control.js';
import { LiftFreezeHandler, SetFreezeHandler } from './freezes.commands.js';
import { FreezesController } from './freezes.controller.js';
import { CreateTokenHandler, RevokeTokenHandler } from './tokens.commands.js';
import { TokensController } from './tokens.controller.js';

@Module({
  controllers: [FreezesController, TokensController],
  providers: [
    AdminTokenAgreement,
    Authenticator,
    Control,
    SetFreezeHandler,
    LiftFreezeHandler,
    CreateTokenHandler,
    RevokeTokenHandler,
  ],
  exports: [AdminTokenAgreement, Authenticator, Control],
})
export class AccessModule {}
