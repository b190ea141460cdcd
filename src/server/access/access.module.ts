import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { ControlModule } from '../control/control.module.js';
import { Sessions } from '../sign-in/sessions.js';
import { AccessGuard } from './access.guard.js';
import { AdminTokenAgreement } from './admin-token-agreement.js';
import { Authenticator } from './authenticator.js';
import { ClaimKeyController } from './claim-key.controller.js';
import { Principals } from './principals.js';
import { ProviderJwts } from './provider-jwts.js';
import { TokensController } from './tokens.controller.js';

@Module({
  imports: [ControlModule],
  controllers: [ClaimKeyController, TokensController],
  providers: [
    AdminTokenAgreement,
    Authenticator,
    Principals,
    ProviderJwts,
    Sessions,
    { provide: APP_GUARD, useClass: AccessGuard },
  ],
  exports: [AdminTokenAgreement, Authenticator, Principals, Sessions, ControlModule],
})
export class AccessModule {}
