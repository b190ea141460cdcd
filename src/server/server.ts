import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance } from 'fastify';
import type { AddressInfo } from 'node:net';
import 'reflect-metadata';
import { upgradeViews } from '../../projections/rebuild.js';
import { ViewRunner } from '../../projections/runner.js';
import { ensureViews, VIEWS_VERSION } from '../../projections/schema.js';
import type { Clock } from '../runtime/clock.js';
import { openStorage, type Storage } from '../store/open-storage.js';
import { AdminTokenAgreement } from './access/admin-token-agreement.js';
import { type AdminToken, loadAdminToken } from './access/admin-token.js';
import { AppModule, type Infrastructure } from './app.module.js';
import { Uptime } from './clock/uptime.js';
import { ANSWER_WITHIN_MS } from './http/deadline.js';
import { createAdapter } from './http/fastify-adapter.js';
import { serveOpenApi } from './http/openapi.js';
import { servePolicySchema } from './http/policy-schema.js';
import { ProblemFilter } from './http/problem.filter.js';
import { Shutdown } from './lifecycle/shutdown.js';
import { createLog, type Log, logFailures, nestLogger } from './observability/log.js';
import { RequestRecorder } from './observability/request-recorder.js';
import { HistoryGate } from './recovery/history-gate.js';
import { type Settings, StartError } from './settings.js';
import { UnreadAnswers } from './shares/unread-answers.js';

export interface Server {
  readonly url: string;
  readonly app: NestFastifyApplication;
  readonly adminToken: AdminToken;
  /** Where events are kept, in words. */
  readonly storage: string;
  /** Answers the requests under way, then closes everything. */
  stop(): Promise<void>;
}

/** Parts to use in place of those that the settings describe. */
export interface Substitutes {
  readonly storage?: Storage;
  readonly clock?: Clock;
  readonly log?: Log;
}

export async function startServer(settings: Settings, substitutes: Substitutes = {}): Promise<Server> {
  const opened: (() => Promise<void>)[] = [];
  const stop = async (): Promise<void> => {
    for (const close of opened.splice(0).reverse()) await close();
  };
  try {
    const log = substitutes.log ?? createLog(settings.logLevel);
    const config = settings.loadConfig();
    const adminToken = await loadAdminToken(settings);
    const storage = substitutes.storage ?? (await openStorage(settings));
    opened.push(() => storage.close());
    const { database, store } = storage;
    await prepareViews(storage, log);

    const views = new ViewRunner(database, store, logFailures(log, 'cannot update the views'));
    const uptime = new Uptime(database, store, log);
    const shutdown = new Shutdown();
    opened.push(
      () => views.stop(),
      () => uptime.stop(),
    );
    const app = await createApp({
      settings,
      config,
      adminToken,
      log,
      database,
      store,
      views,
      shutdown,
      uptime,
      clock: substitutes.clock ?? uptime.clock,
    });
    // Only with the app does the store check its history, which the views wait for.
    views.start();
    // The clock sync says that holders can be heard, so it begins at the last moment.
    if (!substitutes.clock) await uptime.start();
    opened.push(() => drain(app, shutdown));
    await app.get(AdminTokenAgreement).start();

    const url = await listen(app, settings);
    // Webhooks have begun by now, so they do not take a recovery at start-up for an old event.
    app.get(HistoryGate).start();
    log.info({ url, storage: storage.description }, 'listening');
    return { url, app, adminToken, storage: storage.description, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function prepareViews(storage: Storage, log: Log): Promise<void> {
  const { version } = await ensureViews(storage.database);
  if (version > VIEWS_VERSION)
    throw new StartError('The views were written by a newer Shiplock. Upgrade this one.');
  if (version < VIEWS_VERSION) {
    log.info('rebuilding the views for this release');
    await upgradeViews(storage);
  }
}

async function createApp(infrastructure: Infrastructure): Promise<NestFastifyApplication> {
  const problems = new ProblemFilter(infrastructure.log);
  const adapter = createAdapter(problems);
  const app = await NestFactory.create<NestFastifyApplication>(AppModule.on(infrastructure), adapter, {
    logger: nestLogger(infrastructure.log),
    bodyParser: false,
    abortOnError: false,
  });
  const fastify = adapter.getInstance<FastifyInstance>();
  app.get(UnreadAnswers).watch(fastify);
  app.get(RequestRecorder).watch(fastify);
  app.useGlobalFilters(problems);
  serveOpenApi(app);
  servePolicySchema(fastify);
  return app;
}

async function listen(app: NestFastifyApplication, { host, port }: Settings): Promise<string> {
  await app.init();
  try {
    await app.getHttpAdapter().getInstance().listen({ host, port, backlog: 4096 });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'EADDRINUSE' ? 'the port is already in use' : message;
    const setting = code === 'EADDRINUSE' || code === 'EACCES' ? 'SHIPLOCK_PORT' : 'SHIPLOCK_HOST';
    throw new StartError(`Cannot listen on ${host}:${port}: ${cause}. Change ${setting}.`);
  }
  const bound = app.getHttpServer().address() as AddressInfo;
  return `http://${host.includes(':') ? `[${host}]` : host}:${bound.port}`;
}

async function drain(app: NestFastifyApplication, shutdown: Shutdown): Promise<void> {
  const http = app.getHttpServer();
  shutdown.begin();
  // A connection that was busy when the server closed would otherwise be kept alive for a minute.
  const sweep = setInterval(() => http.closeIdleConnections(), 50);
  const cutOff = setTimeout(() => http.closeAllConnections(), ANSWER_WITHIN_MS + 1000);
  await app.close();
  clearInterval(sweep);
  clearTimeout(cutOff);
}
