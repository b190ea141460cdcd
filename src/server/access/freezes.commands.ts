import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { FreezeAnswer, FreezeBody, Principal } from '../../contract/index.js';
import {
  type FreezeRefusal,
  FREEZES_PER_DEPLOYER,
  isInForce,
  liftFreeze,
  setFreeze,
} from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import type { Caller } from '../http/endpoint.js';
import { invalid, Refusal } from '../http/refusal.js';
import { Control } from './control.js';

function explain(
  refusal: FreezeRefusal,
  { name: token, projects, environments }: Principal,
  name: string,
): Refusal {
  switch (refusal) {
    case 'out_of_scope': {
      const scope = `the projects ${projects?.join(', ') ?? '*'} and the environments ${environments?.join(', ') ?? '*'}`;
      return new Refusal(
        'forbidden',
        `The token "${token}" is limited to ${scope}, and the freeze reaches further.`,
      );
    }
    case 'not_its_own':
      return new Refusal(
        'forbidden',
        `The token "${token}" did not set the freeze "${name}". Only an admin can change or lift it.`,
      );
    case 'bad_name':
      return invalid('name', `may hold no slash, since a deployer's freeze is stored as ${token}/NAME`);
    case 'in_the_past':
      return invalid('until', 'is in the past');
    case 'too_many':
      return new Refusal(
        'forbidden',
        `The token "${token}" already has ${FREEZES_PER_DEPLOYER} freezes. Lift or replace one, or ask an admin.`,
      );
    case 'not_found':
      return new Refusal('not_found', `There is no freeze named "${name}".`);
  }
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
  constructor(
    private readonly control: Control,
    private readonly clock: Clock,
  ) {}

  async execute({ caller, name, body }: SetFreeze): Promise<FreezeAnswer | Refusal> {
    const { principal } = caller;
    const freeze = await this.control.change(caller, (state, occasion) =>
      setFreeze(state, { principal, name, body }, occasion),
    );
    if (typeof freeze === 'string') return explain(freeze, principal, name);
    return { freeze: { ...freeze, active: isInForce(freeze, this.clock.now()) } };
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

  async execute({ caller, name }: LiftFreeze): Promise<FreezeAnswer | Refusal> {
    const { principal } = caller;
    const freeze = await this.control.change(caller, (state, occasion) =>
      liftFreeze(state, { principal, name }, occasion),
    );
    return typeof freeze === 'string'
      ? explain(freeze, principal, name)
      : { freeze: { ...freeze, active: false } };
  }
}
