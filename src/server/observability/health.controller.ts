import { Controller, Get } from '@nestjs/common';
import { ApiOperation } from '@nestjs/swagger';
import { ViewRunner } from '../../../projections/runner.js';
import { AdminTokenAgreement } from '../access/admin-token-agreement.js';
import { byDeadline, newDeadline } from '../http/deadline.js';
import { Refusal } from '../http/refusal.js';
import { Shutdown } from '../lifecycle/shutdown.js';
import { WriteCheck } from './write-check.js';

@Controller()
export class HealthController {
  constructor(
    private readonly views: ViewRunner,
    private readonly shutdown: Shutdown,
    private readonly writes: WriteCheck,
    private readonly adminTokens: AdminTokenAgreement,
  ) {}

  @Get('healthz')
  @ApiOperation({ operationId: 'health', summary: 'Whether the process runs' })
  health(): { status: 'ok' } {
    return { status: 'ok' };
  }

  @Get('readyz')
  @ApiOperation({
    operationId: 'ready',
    summary: 'Whether the store takes writes and the views are level with it',
  })
  async ready(): Promise<{ status: 'ok' }> {
    if (this.shutdown.hasBegun) throw new Refusal('store_unavailable', 'This replica is stopping.');
    const refusal = this.adminTokens.refusal();
    if (refusal) throw refusal;
    await byDeadline(Promise.all([this.writes.requireWritable(), this.views.catchUp()]), newDeadline());
    return { status: 'ok' };
  }
}
