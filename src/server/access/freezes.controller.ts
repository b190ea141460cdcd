import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { FreezeAnswer, FreezeList } from '../../contract/index.js';
import { isInForce, mayChangeFreeze, scopeOverlaps, unfinishedFreezes } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { type Call, Endpoint } from '../http/endpoint.js';
import type { Refusal } from '../http/refusal.js';
import { Control } from './control.js';
import { LiftFreeze, SetFreeze } from './freezes.commands.js';

@Controller()
export class FreezesController {
  constructor(
    private readonly commands: CommandBus,
    private readonly control: Control,
    private readonly clock: Clock,
  ) {}

  @Endpoint('listFreezes')
  async list({ principal }: Call<'listFreezes'>): Promise<FreezeList> {
    await this.control.confirm();
    const now = this.clock.now();
    const items = unfinishedFreezes(this.control.state, now)
      .filter(
        (freeze) =>
          scopeOverlaps(principal.projects, freeze.project) &&
          scopeOverlaps(principal.environments, freeze.environment),
      )
      .map((freeze) => ({
        ...freeze,
        active: isInForce(freeze, now),
        mayLift: mayChangeFreeze(principal, freeze),
      }));
    return { items };
  }

  @Endpoint('setFreeze')
  set(call: Call<'setFreeze'>): Promise<FreezeAnswer | Refusal> {
    return this.commands.execute(new SetFreeze(call, call.params.name, call.body));
  }

  @Endpoint('liftFreeze')
  lift(call: Call<'liftFreeze'>): Promise<FreezeAnswer | Refusal> {
    return this.commands.execute(new LiftFreeze(call, call.params.name));
  }
}
