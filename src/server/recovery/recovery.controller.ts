import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { RecoveryAnswer } from '../../contract/index.js';
import { type Call, Endpoint } from '../http/endpoint.js';
import type { Refusal } from '../http/refusal.js';
import { EndRecoveryPause, Recover } from './recovery.commands.js';

@Controller()
export class RecoveryController {
  constructor(private readonly commands: CommandBus) {}

  @Endpoint('recover')
  recover(call: Call<'recover'>): Promise<RecoveryAnswer> {
    return this.commands.execute(new Recover(call, call.body.reason));
  }

  @Endpoint('endRecoveryPause')
  endRecoveryPause(call: Call<'endRecoveryPause'>): Promise<RecoveryAnswer | Refusal> {
    return this.commands.execute(new EndRecoveryPause(call, call.body));
  }
}
