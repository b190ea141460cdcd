import { Controller } from '@nestjs/common';
import { type EndedSessions, lowerAscii, type SessionList } from '../../contract/index.js';
import { requireTokenManager } from '../access/scope.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { Sessions } from './sessions.js';

@Controller()
export class SessionsController {
  constructor(private readonly sessions: Sessions) {}

  @Endpoint('listSessions')
  async list({ principal }: Call<'listSessions'>): Promise<SessionList> {
    requireTokenManager(principal);
    return { items: await this.sessions.list() };
  }

  @Endpoint('endSessions')
  async end({ principal, params }: Call<'endSessions'>): Promise<EndedSessions> {
    requireTokenManager(principal);
    return { ended: await this.sessions.endAllOf(lowerAscii(params.name)) };
  }
}
