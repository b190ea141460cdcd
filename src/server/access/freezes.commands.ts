import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Freeze, FreezeAnswer, FreezeBody, Principal } from '../../contract/index.js';
import { type ControlState, eventOn, isInForce, unfinishedFreezes } from '../../domain/index.js';
import type { Caller } from '../http/endpoint.js';
import { invalid, Refusal } from '../http/refusal.js';
import { Control } from './control.js';
import { requirePlace } from './scope.js';

/** The freeze of that name, which a scoped admin may replace or lift only if it lies wholly within the scope. */
function ownFreeze(state: ControlState, name: string, principal: Principal, now: number): Freeze | undefined {
  const freeze = unfinishedFreezes(state, now).find((each) => each.name === name);
  requirePlace(principal, freeze?.project, freeze?.environment);
  return freeze;
}

export class SetFreeze extends Command<FreezeAnswer | Refusal> {
  constructor(
    readonly caller: Caller,
    readonly name: string,
    readonly body: FreezeBody,
  ) {
    super();
  }
}

@CommandHandler(SetFreeze)
export class SetFreezeHandler implements ICommandHandler<SetFreeze> {
  constructor(private readonly control: Control) {}

  execute({ caller, name, body }: SetFreeze): Promise<FreezeAnswer | Refusal> {
    const { reason, project, environment, from = null, until = null, weekly = null } = body;
    requirePlace(caller.principal, project, environment);
    return this.control.change<FreezeAnswer | Refusal>(caller, (state, occasion) => {
      if (until && Date.parse(until) <= occasion.now) return { answer: invalid('until', 'is in the past') };
      ownFreeze(state, name, caller.principal, occasion.now);
      const event = eventOn(occasion, 'FreezeSet', null, {
        name,
        reason,
        project,
        environment,
        from,
        until,
        weekly,
      });
      const freeze = { ...event.data, by: event.principal, setAt: event.at };
      return { event, answer: { freeze: { ...freeze, active: isInForce(freeze, occasion.now) } } };
    });
  }
}

export class LiftFreeze extends Command<FreezeAnswer | Refusal> {
  constructor(
    readonly caller: Caller,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(LiftFreeze)
export class LiftFreezeHandler implements ICommandHandler<LiftFreeze> {
  constructor(private readonly control: Control) {}

  execute({ caller, name }: LiftFreeze): Promise<FreezeAnswer | Refusal> {
    return this.control.change<FreezeAnswer | Refusal>(caller, (state, occasion) => {
      const freeze = ownFreeze(state, name, caller.principal, occasion.now);
      if (!freeze) return { answer: new Refusal('not_found', `There is no freeze named "${name}".`) };
      return {
        event: eventOn(occasion, 'FreezeLifted', null, { name }),
        answer: { freeze: { ...freeze, active: false } },
      };
    });
  }
}
