import { promisify } from 'node:util';
import gossip from '@eventstore/db-client/generated/gossip_grpc_pb.js';
import streams from '@eventstore/db-client/generated/streams_grpc_pb.js';
import { Metadata, Server, ServerCredentials, status } from '@grpc/grpc-js';
import { Log, type LoggedEvent } from './log.js';
import * as messages from './messages.js';

const BACKWARDS = 1;
const MAX_APPEND_SIZE = 1024 * 1024;

/**
 * A node that speaks as much of EventStoreDB's protocol as Shiplock uses, and fails on request.
 * Several stand-ins on one `Log` make a cluster.
 */
export class StandIn {
  port = 0;
  /** The node that this one refers callers to, unless it leads. */
  leader: StandIn | undefined;
  /** Takes calls and never answers. */
  silent = false;
  deniesAccess = false;
  /** How many of the next appends are stored but answered with an error. */
  repliesToLose = 0;
  /** How many of the next appends get the timeout that the server gives a resend which races its original. */
  commitTimeouts = 0;
  /** How many more pipelined appends are stored before their stream breaks. */
  pipelinedAppendsLeft = Infinity;
  /** How many events it has sent in answer to reads, leaving subscriptions aside. */
  eventsRead = 0;

  private server: Server | undefined;
  private readonly subscriptions = new Set<any>();

  constructor(public log = new Log()) {}

  get url(): string {
    return `esdb://127.0.0.1:${this.port}?tls=false`;
  }

  /** After `stop`, it starts again on the same port. */
  async start(): Promise<this> {
    const server = new Server();
    server.addService(streams.StreamsService as any, {
      append: (call: any, reply: any) => this.admits(call, reply) && this.append(call, reply),
      batchAppend: (call: any) => this.admits(call) && this.batchAppend(call),
      read: (call: any) => this.admits(call) && this.read(call),
    });
    server.addService(gossip.GossipService as any, {
      read: (_call: any, reply: any) => reply(null, messages.gossipReply((this.leader ?? this).port)),
    });
    const bind = promisify(server.bindAsync.bind(server));
    this.port = await bind(`127.0.0.1:${this.port}`, ServerCredentials.createInsecure());
    this.server = server;
    return this;
  }

  stop(): void {
    this.server?.forceShutdown();
  }

  /** The server does this, with no error, when it shuts down. */
  endSubscriptions(): void {
    for (const call of this.subscriptions) call.end();
    this.subscriptions.clear();
  }

  private admits(call: any, fail = (error: object) => call.emit('error', error)): boolean {
    if (this.silent) return false;
    if (this.deniesAccess) {
      fail({ code: status.UNAUTHENTICATED });
      return false;
    }
    if (this.leader && call.metadata.get('requires-leader')[0] === 'true') {
      const leader = { 'leader-endpoint-host': '127.0.0.1', 'leader-endpoint-port': `${this.leader.port}` };
      fail(serverError(status.NOT_FOUND, { exception: 'not-leader', ...leader }));
      return false;
    }
    return true;
  }

  private append(call: any, reply: any): void {
    const requests: any[] = [];
    call.on('data', (request: any) => requests.push(request));
    call.on('end', () => {
      if (call.cancelled) return;
      if (this.commitTimeouts > 0) {
        this.commitTimeouts--;
        return reply({ code: status.ABORTED });
      }
      const options = requests.shift().getOptions();
      const events = requests.map((request) => messages.proposedEvent(request.getProposedMessage()));
      if (
        events.reduce((size, { data, type }) => size + data.length + 2 * type.length, 0) > MAX_APPEND_SIZE
      ) {
        const details = {
          exception: 'maximum-append-size-exceeded',
          'maximum-append-size': `${MAX_APPEND_SIZE}`,
        };
        return reply(serverError(status.INVALID_ARGUMENT, details));
      }
      const expected = options.hasAny() ? 'any' : options.hasNoStream() ? -1 : Number(options.getRevision());
      const revision = this.log.append(messages.streamName(options), expected, events);
      if (this.repliesToLose === 0) return reply(null, messages.appendReply(revision));
      this.repliesToLose--;
      reply({ code: status.UNAVAILABLE });
    });
  }

  private batchAppend(call: any): void {
    call.on('data', (request: any) => {
      if (this.pipelinedAppendsLeft-- <= 0) return call.emit('error', { code: status.UNAVAILABLE });
      const options = request.getOptions();
      const expected = options.hasNoStream() ? -1 : Number(options.getStreamPosition());
      const events = request.getProposedMessagesList().map(messages.proposedEvent);
      const revision = this.log.append(messages.streamName(options), expected, events);
      if (revision === undefined) call.emit('error', { code: status.FAILED_PRECONDITION });
      else call.write(messages.batchReply(request, revision));
    });
  }

  private read(call: any): void {
    const options = call.request.getOptions();
    if (options.hasSubscription()) return this.subscribe(call, options);
    const stream = options.getStream();
    const events = stream ? this.log.stream(messages.streamName(stream)) : this.log.events;
    const count = Number(options.getCount());
    const from = Number(stream?.getRevision() ?? 0);
    const found =
      options.getReadDirection() === BACKWARDS
        ? events.slice(-count).reverse()
        : events.slice(from, from + count);
    if (stream && events.length === 0) call.write(messages.notFoundReply());
    for (const event of found) call.write(messages.eventReply(event));
    this.eventsRead += found.length;
    call.end();
  }

  private subscribe(call: any, options: any): void {
    const { log } = this;
    const after = Number(options.getAll().getPosition()?.getCommitPosition() ?? -1);
    const filter = options.getFilter();
    const [prefix] = filter.getStreamIdentifier().getPrefixList();
    let next = log.events.findLastIndex(({ position }) => position <= after) + 1;
    let considered = 0;
    const send = () => {
      while (
        next < log.events.length &&
        this.subscriptions.has(call) &&
        !this.silent &&
        !call.writableNeedDrain
      ) {
        const event: LoggedEvent = log.events[next++]!;
        if (event.stream.startsWith(prefix)) call.write(messages.eventReply(event));
        if (++considered % filter.getMax() === 0) call.write(messages.checkpointReply(event));
      }
    };
    this.subscriptions.add(call);
    log.on('appended', send);
    call.on('drain', send).on('cancelled', () => {
      this.subscriptions.delete(call);
      log.off('appended', send);
    });
    send();
  }
}

function serverError(code: status, trailers: Record<string, string>) {
  return { code, metadata: Metadata.fromHttp2Headers(trailers) };
}
