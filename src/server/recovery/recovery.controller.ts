import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { RecoveryAnswer } from '../../contract/index.js';
import { assertInScope } from '../access/scope.js';
import { ChangeControl } from '../control/change-control.command.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { Recover, recoveryAnswer } from './recovery.commands.js';

@Controller()
export class RecoveryController {
  constructor(private readonly commands: CommandBus) {}

  @Endpoint('recover')
  recover(call: Call<'recover'>): Promise<RecoveryAnswer> {
    return this.commands.execute(new Recover(call, call.body.reason));
  }

  @Endpoint('endRecoveryPause')
  async endRecoveryPause(call: Call<'endRecoveryPause'>): Promise<RecoveryAnswer> {
    const { principal, body } = call;
    assertInScope(principal, body.project, body.environment);
    return recoveryAnswer(
      await this.commands.execute(new ChangeControl(call, { type: 'endRecoveryPause', body })),
    );
  }
}
