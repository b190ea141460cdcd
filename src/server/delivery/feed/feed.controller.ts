import { Controller } from '@nestjs/common';
import type { OutgoingHttpHeaders } from 'node:http';
import { resumeAfter } from '../../../../projections/audit/log.js';
import { ViewRunner } from '../../../../projections/runner.js';
import { Database } from '../../../database/database.js';
import { auditScope } from '../../access/scope.js';
import { type Call } from '../../http/call.js';
import { byDeadline } from '../../http/deadline.js';
import { Endpoint } from '../../http/endpoint.js';
import { invalid } from '../../http/refusal.js';
import { Shutdown } from '../../lifecycle/shutdown.js';
import { Feeds } from './feeds.js';
import { Reader } from './reader.js';

@Controller()
export class FeedController {
  constructor(
    private readonly database: Database,
    private readonly views: ViewRunner,
    private readonly feeds: Feeds,
    private readonly shutdown: Shutdown,
  ) {}

  @Endpoint('events')
  async events({ principal, bearer, query, request, reply, deadline }: Call<'events'>): Promise<void> {
    // A browser reconnects to the address it first used, so the header is the later word.
    const after = readLastEventId(request.headers['last-event-id']) ?? query.after;
    this.feeds.admit(principal.name, reply.raw);
    const { seq: head } = await byDeadline(this.views.catchUp(), deadline);
    const start = await resumeAfter(this.database, after ?? head, head);

    reply.hijack();
    reply.raw.writeHead(200, {
      ...(reply.getHeaders() as OutgoingHttpHeaders),
      'content-type': 'text/event-stream; charset=utf-8',
      // These keep proxies from holding events back to compress or gather them.
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    });
    const reader = new Reader(
      reply.raw,
      { name: principal.name, bearer },
      query,
      auditScope(principal),
      this.feeds,
    );
    reader.begin(start);
    await this.feeds.serve(reader, head, this.shutdown.signalFor(reply.raw));
  }
}

function readLastEventId(header: string | string[] | undefined): number | undefined {
  if (!header) return undefined;
  if (!/^\d{1,15}$/.test(String(header))) throw invalid('Last-Event-ID', 'must be the id of an event');
  return Number(header);
}
