import { type EndPoint, EventStoreDBClient, type SingleNodeOptions } from '@eventstore/db-client';
import { type CallOptions, Client, type ClientReadableStream, type Metadata } from '@grpc/grpc-js';
import type { Address } from './address.js';
import { AppendStream } from './append-stream.js';
import { BATCH_APPEND, SUBSCRIBE } from './protocol.js';

const KEEP_ALIVE_MS = 10_000;
/** gRPC sends one message of a call in each turn of the event loop, so with one call a busy replica would fall behind. */
const APPEND_STREAMS = 16;
let clientsMade = 0;

/**
 * The vendor's client, tied to one channel to one node. Its own reconnection is off: it tells no one, misses a node
 * that has gone silent, and ends the process with an unhandled rejection when discovery fails.
 */
export class NodeClient extends EventStoreDBClient {
  protected override handleError = (): Promise<void> => Promise.resolve();

  private grpc!: Client;
  private readonly appendStreams: AppendStream[] = [];
  private appendsSent = 0;

  /** Connects to `leader` if a node has named one, else to what the address says. */
  static async connect(address: Address, leader?: EndPoint): Promise<NodeClient> {
    const settings = {
      ...(address.discover && !leader
        ? { endpoints: [...address.hosts], maxDiscoverAttempts: 3, gossipTimeout: 2 }
        : { endpoint: leader ?? address.hosts[0] }),
      connectionName: address.connectionName,
      // gRPC shares a socket, and its back-off, between channels with equal options. A new client needs a new one.
      keepAliveInterval: KEEP_ALIVE_MS + (clientsMade++ % 1000),
    };
    const client = new NodeClient(settings as SingleNodeOptions, address.tls, address.credentials);
    client.grpc = await client.execute(Client, 'connect', (grpc) => Promise.resolve(grpc));
    return client;
  }

  /** Takes the streams in turn, and replaces one that has ended. */
  nextAppendStream(): AppendStream {
    const index = this.appendsSent++ % APPEND_STREAMS;
    const stream = this.appendStreams[index];
    if (stream?.takesAppends) return stream;
    const call = this.grpc.makeBidiStreamRequest(...BATCH_APPEND, ...this.endlessCall());
    return (this.appendStreams[index] = new AppendStream(call));
  }

  subscribe(request: object): ClientReadableStream<object> {
    return this.grpc.makeServerStreamRequest(...SUBSCRIBE, request, ...this.endlessCall());
  }

  async close(): Promise<void> {
    // Calls that are about to start go first: on a closed channel they throw where nothing can catch it.
    await new Promise(setImmediate);
    void this.dispose();
    for (const stream of this.appendStreams) stream.cancel();
    this.grpc.close();
  }

  private endlessCall(): [Metadata, CallOptions] {
    return this.callArguments({ requiresLeader: true }, { deadline: Infinity });
  }
}
