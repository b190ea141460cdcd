import type { OutgoingHttpHeaders } from 'node:http';
import { Controller } from '@nestjs/common';
import { ViewRunner } from '../../../../projections/runner.js';
import { auditScope } from '../../access/scope.js';
import { byDeadline } from '../../deadline.js';
import { type Call, Endpoint } from '../../http/endpoint.js';
import { invalid } from '../../http/refusal.js';
import { Shutdown } from '../../shutdown.js';
import { Feeds } from './feeds.js';
import { Reader } from './reader.js';

@Controller()
export class FeedController {
  constructor(
    private readonly views: ViewRunner,
    private readonly feeds: Feeds,
    private readonly shutdown: Shutdown,
  ) {}

  @Endpoint('events')
  async events({ principal, query, request, reply, deadline }: Call<'events'>): Promise<void> {
    // A browser reconnects to the address it first used, so the header is the later word.
    const after = readLastEventId(request.headers['last-event-id']) ?? query.after;
    this.feeds.admit(principal.name, reply.raw);
    const { seq: head } = await byDeadline(this.views.catchUp(), deadline);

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
      { name: principal.name, bearer: request.bearer },
      query,
      auditScope(principal),
      this.feeds,
    );
    // An id beyond the end is from another log, such as the one before a restore. Waiting for it would hide events.
    reader.begin(Math.min(after ?? head, head));
    await this.feeds.serve(reader, head, this.shutdown.signalFor(reply.raw));
  }
}

function readLastEventId(header: string | string[] | undefined): number | undefined {
  if (!header) return undefined;
  if (!/^\d{1,15}$/.test(String(header))) throw invalid('Last-Event-ID', 'must be the id of an event');
  return Number(header);
}
