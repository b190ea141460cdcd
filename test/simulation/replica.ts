import type { INestApplicationContext } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { ExternalContextCreator, NestFactory } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import { EventEmitter } from 'node:events';
import 'reflect-metadata';
import { ViewRunner } from '../../dist/projections/runner.js';
import { type Route, routes } from '../../dist/src/contract/index.js';
import { DatabaseUnavailableError } from '../../dist/src/database/database.js';
import { SharedClock } from '../../dist/src/runtime/clock.js';
import { newId } from '../../dist/src/runtime/ids.js';
import { AccessModule } from '../../dist/src/server/access/access.module.js';
import { ADMIN } from '../../dist/src/server/access/authenticator.js';
import { AppModule } from '../../dist/src/server/app.module.js';
import { Uptime } from '../../dist/src/server/clock/uptime.js';
import { FreezesController } from '../../dist/src/server/control/freezes.controller.js';
import { newDeadline } from '../../dist/src/server/http/deadline.js';
import { ProblemFilter } from '../../dist/src/server/http/problem.filter.js';
import { Shutdown } from '../../dist/src/server/lifecycle/shutdown.js';
import { LocksController } from '../../dist/src/server/locks/locks.controller.js';
import { PoliciesController } from '../../dist/src/server/policies/policies.controller.js';
import { PoliciesModule } from '../../dist/src/server/policies/policies.module.js';
import { PublishingController } from '../../dist/src/server/publishing/publishing.controller.js';
import { PublishingModule } from '../../dist/src/server/publishing/publishing.module.js';
import { QueriesController } from '../../dist/src/server/queries/queries.controller.js';
import { QueriesModule } from '../../dist/src/server/queries/queries.module.js';
import { HistoryGate } from '../../dist/src/server/recovery/history-gate.js';
import { readSettings } from '../../dist/src/server/settings.js';
import { WorkersController } from '../../dist/src/server/workers/workers.controller.js';
import { StoreUnavailableError } from '../../dist/src/store/errors.js';
import { PostgresEventStore } from '../../dist/src/store/postgres/postgres-event-store.js';
import { CALLERS } from './callers.js';
import type { Link } from './link.js';
import type { Answer, Request } from './recorder.js';
import { Process, sleep, type World } from './world.js';

/** The built server's own modules, from its controllers down to its SQL, in one simulated process. */
export class Replica {
  readonly process: Process;
  /** Requests under way. Each is told if the process dies. */
  private readonly connections = new Set<() => void>();
  private running:
    | {
        handlers: Map<string, (request: any, reply: any) => Promise<unknown>>;
        uptime: Uptime;
        problems: ProblemFilter;
      }
    | undefined;

  /** `onFault` hears of every error that the server logs and no outage explains. */
  constructor(
    private readonly world: World,
    readonly link: Link,
    private readonly defaultLeaseSeconds: number,
    private readonly onFault: (error: unknown) => void,
  ) {
    this.process = new Process(world.now);
    world.schedule(this.process, 0, () => this.start().catch(onFault));
  }

  kill() {
    this.process.alive = false;
    this.running = undefined;
    this.connections.forEach((reset) => reset());
  }

  /** Calls `respond` with the answer, or with nothing if the connection is refused or broken. */
  receive(request: Request, respond: (answer?: Answer) => void) {
    if (!this.running) return respond();
    this.connections.add(respond);
    this.world.schedule(this.process, this.world.random.between(0.1, 3), () =>
      this.handle(request, (answer) => this.connections.delete(respond) && respond(answer)),
    );
  }

  private async start() {
    const report = (error: unknown) => {
      if (!(error instanceof StoreUnavailableError || error instanceof DatabaseUnavailableError))
        this.onFault(error);
    };
    const log: any = { debug() {}, info() {}, warn() {}, error: ({ err }: any) => report(err) };
    const database = this.link;
    const store = new PostgresEventStore(database);
    const views = new ViewRunner(database, store, report);
    const uptime = new Uptime(database, store, log, new SharedClock(() => performance.now()));
    const settings = readSettings({
      SHIPLOCK_LEASE_SECONDS: `${this.defaultLeaseSeconds}`,
      SHIPLOCK_DATABASE_URL: 'postgres://simulated/shiplock',
    });
    const infrastructure = {
      settings,
      config: settings.loadConfig(),
      log,
      database,
      store,
      views,
      uptime,
      clock: uptime.clock,
      shutdown: new Shutdown(),
    };
    views.start();
    // A supervisor starts it again until the database answers.
    while (
      await uptime.start().then(
        () => false,
        (error) => (report(error), true),
      )
    )
      await sleep(500);
    const app: INestApplicationContext = await NestFactory.createApplicationContext(
      {
        ...AppModule.on({ ...infrastructure, adminToken: { secret: 'secret' } } as any),
        module: class Simulated {},
        imports: [CqrsModule.forRoot(), AccessModule, PoliciesModule, PublishingModule, QueriesModule],
      },
      { logger: false, abortOnError: false },
    );
    app.get(HistoryGate).start();
    const controllers: any[] = [
      PublishingController,
      QueriesController,
      FreezesController,
      WorkersController,
      PoliciesController,
      LocksController,
    ].map((type) => app.get(type));
    // Nest's own pipes and interceptors run. The guard does not, since `handle` says who is calling.
    const creator = app.get(ExternalContextCreator, { strict: false });
    const handlers = Object.keys(routes).flatMap((name) => {
      const controller = controllers.find((each) => name in each);
      if (!controller) return [];
      const [key, factory] = [ROUTE_ARGS_METADATA, { exchangeKeyForValue: () => undefined }];
      const handler = creator.create(controller, controller[name], name, key, factory, undefined, undefined, {
        interceptors: true,
      });
      return [[name, handler] as const];
    });
    this.running = { handlers: new Map(handlers), uptime, problems: new ProblemFilter(log) };
  }

  /** Does what Fastify and the guard would. */
  private handle({ route: name, params, body, key, as }: Request, respond: (answer: Answer) => void) {
    const { handlers, uptime, problems } = this.running!;
    const route: Route = routes[name];
    const id = newId('req');
    const principal = as ? { ...ADMIN, name: as, role: 'deployer', ...CALLERS[as] } : ADMIN;
    const request = {
      ...{
        id,
        method: route.method,
        url: route.path,
        params,
        query: {},
        body: Buffer.from(JSON.stringify(body ?? {})),
        headers: { 'idempotency-key': key },
      },
      caller: {
        principal,
        bearer: 'secret',
        requestId: id,
        deadline: newDeadline(),
        arrivedAt: uptime.clock.now(),
      },
    };
    let status = route.statuses?.[0] ?? 200;
    const reply: any = {
      request,
      raw: new EventEmitter(),
      header: () => reply,
      code: (code: number) => ((status = code), reply),
      send(json: string) {
        reply.raw.emit('close');
        respond({ status, body: JSON.parse(json) });
      },
    };
    handlers.get(name)!(request, reply).then(
      (answer) => reply.send(JSON.stringify(answer)),
      (error) => problems.answer(error, reply),
    );
  }
}
