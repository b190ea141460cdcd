import { Controller } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { Erasure } from '../../contract/index.js';
import type { Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { EraseProject } from './erase-project.command.js';

@Controller()
export class ErasureController {
  constructor(private readonly commands: CommandBus) {}

  @Endpoint('eraseProject')
  eraseProject(call: Call<'eraseProject'>): Promise<Erasure> {
    return this.commands.execute(new EraseProject(call, call.params.project, call.body.reason));
  }
}
