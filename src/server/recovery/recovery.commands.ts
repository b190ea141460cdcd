import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { RecoveryAnswer } from '../../contract/index.js';
import { type Recovery } from '../../domain/index.js';
import { assertInScope } from '../access/scope.js';
import { Control } from '../control/control.js';
import type { Caller } from '../http/call.js';
import { HistoryGate } from './history-gate.js';

export function recoveryAnswer({ cause, detail, at, fenceFloor, pauseSeconds }: Recovery): RecoveryAnswer {
  return { recovery: { cause, detail, startedAt: at, fenceFloor, pauseSeconds } };
}

export class Recover extends Command<RecoveryAnswer> {
  constructor(
    readonly caller: Caller,
    readonly reason: string,
  ) {
    super();
  }
}

@CommandHandler(Recover)
export class RecoverHandler implements ICommandHandler<Recover> {
  constructor(
    private readonly gate: HistoryGate,
    private readonly control: Control,
  ) {}

  async execute({ caller: { principal, requestId, deadline }, reason }: Recover): Promise<RecoveryAnswer> {
    assertInScope(principal, '*', '*');
    const askedBy = { principal: principal.name, requestId };
    await this.gate.report({ cause: 'operator', detail: reason, askedBy }, deadline);
    await this.control.confirm();
    return recoveryAnswer(this.control.state.recovery!);
  }
}
