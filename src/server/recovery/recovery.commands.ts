import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { EndPauseBody, RecoveryAnswer } from '../../contract/index.js';
import { endRecoveryPause, type Recovery } from '../../domain/index.js';
import { Control } from '../access/control.js';
import { requirePlace } from '../access/scope.js';
import type { Caller } from '../http/endpoint.js';
import { Refusal } from '../http/refusal.js';
import { HistoryGate } from './history-gate.js';

function answerWith({ cause, detail, at, fenceFloor, pauseSeconds }: Recovery): RecoveryAnswer {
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
    requirePlace(principal, '*', '*');
    const askedBy = { principal: principal.name, requestId };
    await this.gate.report({ cause: 'operator', detail: reason, askedBy }, deadline);
    await this.control.confirm();
    return answerWith(this.control.state.recovery!);
  }
}

export class EndRecoveryPause extends Command<RecoveryAnswer | Refusal> {
  constructor(
    readonly caller: Caller,
    readonly body: EndPauseBody,
  ) {
    super();
  }
}

@CommandHandler(EndRecoveryPause)
export class EndRecoveryPauseHandler implements ICommandHandler<EndRecoveryPause> {
  constructor(private readonly control: Control) {}

  execute({ caller, body }: EndRecoveryPause): Promise<RecoveryAnswer | Refusal> {
    const { project, environment, reason } = body;
    requirePlace(caller.principal, project, environment);
    return this.control.change<RecoveryAnswer | Refusal>(caller, ({ recovery }, occasion) => {
      if (!recovery)
        return { answer: new Refusal('not_found', 'There has been no recovery, so nothing is paused.') };
      const answer = answerWith(recovery);
      const hasEnded = recovery.pauseEndedFor.some(
        (ended) => ended.project === project && ended.environment === environment,
      );
      return hasEnded
        ? { answer }
        : { event: endRecoveryPause({ project, environment, reason }, occasion), answer };
    });
  }
}
