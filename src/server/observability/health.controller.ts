import { Controller, Get } from '@nestjs/common';
import { ApiOperation } from '@nestjs/swagger';
import { ViewRunner } from '../../../projections/runner.js';
import { byDeadline, newDeadline } from '../deadline.js';
import { Refusal } from '../http/refusal.js';
import { Shutdown } from '../shutdown.js';

@Controller()
export class HealthController {
  constructor(
    private readonly views: ViewRunner,
    private readonly shutdown: Shutdown,
  ) {}

  @Get('healthz')
  @ApiOperation({ operationId: 'health', summary: 'Whether the process runs' })
  health(): { status: 'ok' } {
    return { status: 'ok' };
  }

  @Get('readyz')
  @ApiOperation({
    operationId: 'ready',
    summary: 'Whether the store answers and the views are level with it',
  })
  async ready(): Promise<{ status: 'ok' }> {
    if (this.shutdown.hasBegun) throw new Refusal('store_unavailable', 'This replica is stopping.');
    await byDeadline(this.views.catchUp(), newDeadline());
    return { status: 'ok' };
  }
}
