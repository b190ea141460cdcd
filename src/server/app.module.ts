import { type DynamicModule, Module } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import { ViewRunner } from '../../projections/runner.js';
import { Config } from '../config/config.js';
import { Database } from '../database/database.js';
import { Clock } from '../runtime/clock.js';
import { EventStore } from '../store/event-store.js';
import { AccessModule } from './access/access.module.js';
import { AdminToken } from './access/admin-token.js';
import { Uptime } from './clock/uptime.js';
import { BatchModule } from './batch/batch.module.js';
import { DashboardModule } from './dashboard/dashboard.module.js';
import { DeliveryModule } from './delivery/delivery.module.js';
import { ErasureModule } from './erasure/erasure.module.js';
import { HistoryModule } from './history/history.module.js';
import { Shutdown } from './lifecycle/shutdown.js';
import { LogsModule } from './logs/logs.module.js';
import { Log } from './observability/log.js';
import { ObservabilityModule } from './observability/observability.module.js';
import { PoliciesModule } from './policies/policies.module.js';
import { PublishingModule } from './publishing/publishing.module.js';
import { QueriesModule } from './queries/queries.module.js';
import { HistoryGate } from './recovery/history-gate.js';
import { KnownClaims } from './recovery/known-claims.js';
import { RecoveryRecorder } from './recovery/recovery-recorder.js';
import { RecoveryModule } from './recovery/recovery.module.js';
import { Settings } from './settings.js';
import { Reads } from './shares/reads.js';
import { UnreadAnswers } from './shares/unread-answers.js';
import { SignInModule } from './sign-in/sign-in.module.js';
import { StatsModule } from './stats/stats.module.js';
import { Writers } from './streams/writers.js';

/** What is opened before the app and closed after it. Any module can inject these. */
export interface Infrastructure {
  readonly settings: Settings;
  readonly config: Config;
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
    PoliciesModule,
    BatchModule,
    QueriesModule,
    StatsModule,
    HistoryModule,
    LogsModule,
    ErasureModule,
    DeliveryModule,
    ObservabilityModule,
    RecoveryModule,
    DashboardModule,
    SignInModule,
  ],
})
export class AppModule {
  static on(infrastructure: Infrastructure): DynamicModule {
    const providers = [
      { provide: Settings, useValue: infrastructure.settings },
      { provide: Config, useValue: infrastructure.config },
      { provide: AdminToken, useValue: infrastructure.adminToken },
      { provide: Log, useValue: infrastructure.log },
      { provide: Database, useValue: infrastructure.database },
      { provide: EventStore, useValue: infrastructure.store },
      { provide: Clock, useValue: infrastructure.clock },
      { provide: Uptime, useValue: infrastructure.uptime },
      { provide: ViewRunner, useValue: infrastructure.views },
      { provide: Shutdown, useValue: infrastructure.shutdown },
      KnownClaims,
      RecoveryRecorder,
      HistoryGate,
      Writers,
      UnreadAnswers,
      Reads,
    ];
    return { module: AppModule, global: true, providers, exports: providers };
  }
}
