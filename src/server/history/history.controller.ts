import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { FastifyReply } from 'fastify';
import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { ReadScope } from '../../../projections/scope.js';
import { type ExplanationList, type PolicyTrial, routes } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { EventStore } from '../../store/event-store.js';
import { assertInScope } from '../access/scope.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { Shutdown } from '../lifecycle/shutdown.js';
import { digestLog } from '../maintenance/digest.js';
import { type VerifyOptions, verifyStorage } from '../maintenance/verify.js';
import { FairQueue } from '../shares/fair-queue.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { Reads } from '../shares/reads.js';
import { overShare } from '../shares/shares.js';
import { Explain } from './explain.query.js';
import { ExportIncident } from './export-incident.query.js';
import { TryPolicies } from './try-policies.query.js';

@Controller()
export class HistoryController {
  private readonly trials = new FairQueue(SHARED_LIMITS.trials);

  constructor(
    private readonly queries: QueryBus,
    private readonly reads: Reads,
    private readonly shutdown: Shutdown,
    private readonly database: Database,
    private readonly store: EventStore,
  ) {}

  @Endpoint('exportIncident')
  exportIncident(call: Call<'exportIncident'>): Promise<void> {
    const { principal, params, query, reply } = call;
    assertInScope(principal, params.project, query.environment);
    const part = { project: params.project, environment: query.environment, scope: principal };
    return this.reads.export(
      call,
      params.project,
      () => this.queries.execute(new ExportIncident(part, query)),
      (text) => this.stream(reply, (response, signal) => pipeline(text, response, { signal })),
    );
  }

  @Endpoint('explain')
  async explain(call: Call<'explain'>): Promise<ExplanationList> {
    const { principal, query } = call;
    assertInScope(principal, query.project, query.environment);
    const answer = await this.reads.run(call, query.project, () =>
      this.queries.execute(new Explain(principal, query)),
    );
    // A request id does not say which project it belongs to.
    for (const { project } of answer.items) this.reads.refuseIfQuarantined(project);
    return answer;
  }

  @Endpoint('tryPolicies')
  async tryPolicies(call: Call<'tryPolicies'>): Promise<PolicyTrial> {
    const { principal, body, deadline } = call;
    if (!body.project?.includes('*')) assertInScope(principal, body.project);
    const error = (): Error => overShare(principal.name, 'trials of policies');
    const read = (scope: ReadScope): Promise<PolicyTrial> =>
      this.queries.execute(new TryPolicies(principal, scope, body, deadline));
    const { quarantined, ...trial } = await this.trials.run(
      principal.name,
      () => this.reads.list(call, body, read),
      { timeout: { deadline, error } },
    );
    if (quarantined)
      trial.assumptions.push(
        `These projects are left out, since their views are damaged: ${quarantined.join(', ')}.`,
      );
    return trial;
  }

  @Endpoint('verify')
  verify(call: Call<'verify'>): Promise<void> {
    const storage = { database: this.database, store: this.store };
    return this.overWholeLog(call, (options) => verifyStorage(storage, options));
  }

  @Endpoint('digest')
  digest(call: Call<'digest'>): Promise<void> {
    return this.overWholeLog(call, (options) => digestLog(this.store, call.query, options));
  }

  private async overWholeLog(
    { principal, reply }: Call<'verify' | 'digest'>,
    work: (options: VerifyOptions) => Promise<object>,
  ): Promise<void> {
    assertInScope(principal, '*', '*');
    await this.stream(reply, async (response, signal) => {
      const send = (line: object): void => void response.write(`${JSON.stringify(line)}\n`);
      send(await work({ signal, onProgress: send }));
      response.end();
    });
  }

  /** The head goes out with the first line, so that a failure before it is still answered as a problem. */
  private async stream(
    { raw: response, request }: FastifyReply,
    write: (response: ServerResponse, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const signal = this.shutdown.signalFor(response);
    response.setHeader('content-type', routes.exportIncident.streams);
    response.setHeader('x-request-id', request.id);
    try {
      await write(response, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      response.destroy();
    }
  }
}
