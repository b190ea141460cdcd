import gossip from '@eventstore/db-client/generated/gossip_grpc_pb.js';
import streams from '@eventstore/db-client/generated/streams_grpc_pb.js';
import { Metadata, Server, ServerCredentials, status } from '@grpc/grpc-js';
import { promisify } from 'node:util';
import { Log, type LoggedEvent, type ProposedEvent } from './log.js';
import * as messages from './messages.js';

const BACKWARDS = 1;
const MAX_APPEND_SIZE = 1024 * 1024;

/**
 * `loseReply` and `endStream` store the append, and then end its stream with an error or with none. `holdReply` stores it
 * and delays the reply. `stall` ignores it and all that follows on its stream. `error` is answered with nothing stored.
 */
export type AppendFault = 'loseReply' | 'endStream' | 'holdReply' | 'stall' | { error: string };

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
  /** Its clock less the client's. */
  clockAheadMs = 0;
  /** What happens to each of the next appends. Later ones go as usual. */
  faults: AppendFault[] = [];
  /** How many more appends are stored before every stream of appends breaks. */
  appendsLeft = Infinity;
  /** Each sends the reply to an append that has met the fault `holdReply`. */
  readonly heldReplies: (() => void)[] = [];
  readonly appendStreams = new Set<any>();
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
      batchAppend: (call: any) => this.batchAppend(call),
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

  private admits(call: any): boolean {
    const fail = (error: object) => call.emit('error', error);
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

  private batchAppend(call: any): void {
    let isDeaf = false;
    this.appendStreams.add(call);
    call.on('cancelled', () => this.appendStreams.delete(call));
    call.on('data', (request: any) => {
      if (isDeaf || !this.admits(call)) return;
      const fault = this.faults.shift();
      if (typeof fault === 'object') return call.write(messages.errorReply(request, fault.error));
      isDeaf = this.appendsLeft-- <= 0 || (fault !== undefined && fault !== 'holdReply');
      if (this.appendsLeft < 0) return call.emit('error', { code: status.UNAVAILABLE });
      if (fault === 'stall') return;

      const reply = this.append(request);
      if (fault === 'loseReply') call.emit('error', { code: status.UNAVAILABLE });
      else if (fault === 'endStream') call.end();
      else if (fault === 'holdReply') this.heldReplies.push(() => call.write(reply));
      else call.write(reply);
    });
  }

  private append(request: any) {
    const options = request.getOptions();
    if (options.getDeadline()?.toDate() < Date.now() + this.clockAheadMs)
      return messages.errorReply(request, 'Timeout');
    const events: ProposedEvent[] = request.getProposedMessagesList().map(messages.proposedEvent);
    if (events.reduce((size, { data, type }) => size + data.length + 2 * type.length, 0) > MAX_APPEND_SIZE)
      return messages.errorReply(request, 'MaximumAppendSizeExceeded');

    const last = this.log.events.at(-1);
    const expected = options.hasNoStream() ? -1 : Number(options.getStreamPosition());
    if (this.log.append(messages.streamName(options), expected, events) === undefined)
      return messages.errorReply(request, 'WrongExpectedVersion');
    const written = this.log.events.at(-1);
    return messages.successReply(request, written === last ? undefined : written!.position);
  }

  private read(call: any): void {
    const options = call.request.getOptions();
    if (options.hasSubscription()) return this.subscribe(call, options);
    const stream = options.getStream();
    const events = stream ? this.log.stream(messages.streamName(stream)) : this.log.events;
    const count = Number(options.getCount());
    const from = stream
      ? Math.max(Number(stream.getRevision()), this.log.truncatedBefore(messages.streamName(stream)))
      : 0;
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
