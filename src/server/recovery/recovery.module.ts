import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { Control } from '../control/control.js';
import { Metrics } from '../observability/metrics.js';
import { ObservabilityModule } from '../observability/observability.module.js';
import { RecoverHandler } from './recovery.commands.js';
import { RecoveryController } from './recovery.controller.js';

@Module({
  imports: [AccessModule, ObservabilityModule],
  controllers: [RecoveryController],
  providers: [RecoverHandler],
})
export class RecoveryModule {
  constructor(control: Control, metrics: Metrics) {
    // A time, because a counter that rose while its replica started would never be seen to rise.
    metrics.gauge(
      'shiplock_last_recovery_timestamp_seconds',
      'When the latest recovery from lost history started; 0 if there has been none.',
      () => (control.state.recovery ? Date.parse(control.state.recovery.at) / 1000 : 0),
    );
  }
}
