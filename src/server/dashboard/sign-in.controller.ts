import { Controller } from '@nestjs/common';
import type { SignInCode } from '../../contract/index.js';
import { requireTokenManager } from '../access/scope.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { Refusal } from '../http/refusal.js';
import { SignInLink } from './sign-in-link.js';

@Controller()
export class SignInController {
  constructor(private readonly link: SignInLink) {}

  @Endpoint('createSignInCode')
  create({ principal }: Call<'createSignInCode'>): SignInCode {
    requireTokenManager(principal);
    // The link gives an API token for 30 days, which would outlive the sign-in that asked for it.
    if (principal.verified)
      throw new Refusal(
        'forbidden',
        'Only an API token gets a sign-in link. People sign in with their provider.',
      );
    return this.link.issue(principal);
  }
}
