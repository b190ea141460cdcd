import { type DynamicModule, Module } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import { ViewRunner } from '../../projections/runner.js';
import { Database } from '../database/database.js';
import { Clock } from '../runtime/clock.js';
import { EventStore } from '../store/event-store.js';
import { AccessModule } from './access/access.module.js';
import { AdminToken } from './access/admin-token.js';
import { DashboardModule } from './dashboard/dashboard.module.js';
import { DeliveryModule } from './delivery/delivery.module.js';
import { HistoryModule } from './history/history.module.js';
import { Log } from './observability/log.js';
import { ObservabilityModule } from './observability/observability.module.js';
import { PublishingModule } from './publishing/publishing.module.js';
import { QueriesModule } from './queries/queries.module.js';
import { HistoryGate } from './recovery/history-gate.js';
import { RecoveryRecorder } from './recovery/recovery-recorder.js';
import { RecoveryModule } from './recovery/recovery.module.js';
import { Settings } from './settings.js';
import { Reads } from './shares/reads.js';
import { UnreadAnswers } from './shares/unread-answers.js';
import { Shutdown } from './shutdown.js';
import { Writers } from './streams/writers.js';
import { Uptime } from './uptime.js';

/** What is opened before the app and closed after it. Any module can inject these. */
export interface Foundation {
  readonly settings: Settings;
  readonly adminToken: AdminToken;
  readonly log: Log;
  readonly database: Database;
  readonly store: EventStore;
  readonly clock: Clock;
  readonly uptime: Uptime;
  readonly views: ViewRunner;
  readonly shutdown: Shutdown;
}

@Module({
  imports: [
    CqrsModule.forRoot(),
    AccessModule,
    PublishingModule,
    QueriesModule,
    HistoryModule,
    DeliveryModule,
    ObservabilityModule,
    RecoveryModule,
    DashboardModule,
  ],
})
export class AppModule {
  static on(foundation: Foundation): DynamicModule {
    const providers = [
      { provide: Settings, useValue: foundation.settings },
      { provide: AdminToken, useValue: foundation.adminToken },
      { provide: Log, useValue: foundation.log },
      { provide: Database, useValue: foundation.database },
      { provide: EventStore, useValue: foundation.store },
      { provide: Clock, useValue: foundation.clock },
      { provide: Uptime, useValue: foundation.uptime },
      { provide: ViewRunner, useValue: foundation.views },
      { provide: Shutdown, useValue: foundation.shutdown },
      RecoveryRecorder,
      HistoryGate,
      Writers,
      UnreadAnswers,
      Reads,
    ];
    return { module: AppModule, global: true, providers, exports: providers };
  }
}
