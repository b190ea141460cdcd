import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { AnonymousCalls } from './anonymous-calls.js';
import { BrowserSignInController } from './browser-sign-in.controller.js';
import { LoginController } from './login.controller.js';
import { SessionsController } from './sessions.controller.js';

/** `Sessions` itself comes from `AccessModule`, whose guard needs it. */
@Module({
  imports: [AccessModule],
  controllers: [BrowserSignInController, LoginController, SessionsController],
  providers: [AnonymousCalls],
})
export class SignInModule {}
