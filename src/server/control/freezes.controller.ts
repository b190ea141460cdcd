import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { FreezeAnswer, FreezeList } from '../../contract/index.js';
import { isInForce, mayChangeFreeze, reachesInto, unfinishedFreezes } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { ChangeControl } from './change-control.command.js';
import { Control } from './control.js';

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
      .filter((freeze) => reachesInto(principal, freeze))
      .map((freeze) => ({
        ...freeze,
        active: isInForce(freeze, now),
        mayLift: mayChangeFreeze(principal, freeze),
      }));
    return { items };
  }

  @Endpoint('setFreeze')
  async setFreeze(call: Call<'setFreeze'>): Promise<FreezeAnswer> {
    const command = {
      type: 'setFreeze',
      by: call.principal,
      name: call.params.name,
      body: call.body,
    } as const;
    const freeze = await this.commands.execute(new ChangeControl(call, command));
    return { freeze: { ...freeze, active: isInForce(freeze, this.clock.now()) } };
  }

  @Endpoint('liftFreeze')
  async liftFreeze(call: Call<'liftFreeze'>): Promise<FreezeAnswer> {
    const command = { type: 'liftFreeze', by: call.principal, name: call.params.name } as const;
    return { freeze: { ...(await this.commands.execute(new ChangeControl(call, command))), active: false } };
  }
}
