import { Controller } from '@nestjs/common';
import type { SignInCode } from '../../contract/index.js';
import { requireTokenManager } from '../access/tokens.controller.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { SignInLink } from './sign-in-link.js';

@Controller()
export class SignInController {
  constructor(private readonly link: SignInLink) {}

  @Endpoint('createSignInCode')
  create({ principal }: Call<'createSignInCode'>): SignInCode {
    requireTokenManager(principal);
    return this.link.issue(principal);
  }
}
