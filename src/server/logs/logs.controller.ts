import { Controller } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { LogAnswer, LogPage, LogSize } from '../../contract/index.js';
import { Authenticator } from '../access/authenticator.js';
import type { Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { Shutdown } from '../lifecycle/shutdown.js';
import { GetLogSize, ReadLog } from './read-log.query.js';
import { WriteLog } from './write-log.command.js';

@Controller()
export class LogsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly shutdown: Shutdown,
    private readonly authenticator: Authenticator,
  ) {}

  @Endpoint('writeLog')
  writeLog(call: Call<'writeLog'>): Promise<LogAnswer> {
    return this.commands.execute(new WriteLog(call, call.params, call.body));
  }

  @Endpoint('readLog')
  async readLog(call: Call<'readLog'>): Promise<LogPage> {
    const page = await this.queries.execute(
      new ReadLog(call, call.params, call.query, this.shutdown.signalFor(call.reply.raw)),
    );
    if (call.query.wait) await this.authenticator.requireStillValid(call.bearer);
    call.reply.header('cache-control', 'no-store');
    return page;
  }

  @Endpoint('getLogSize')
  getLogSize(call: Call<'getLogSize'>): Promise<LogSize> {
    return this.queries.execute(new GetLogSize(call, call.params));
  }
}
