import { EventStoreDBClient, type EndPoint, type SingleNodeOptions } from '@eventstore/db-client';
import type { Address } from './address.js';

const KEEP_ALIVE_MS = 10_000;
let clientsMade = 0;

/**
 * The vendor's client, tied to one channel to one node. Its own reconnection is off: it tells no one, misses a node
 * that has gone silent, and ends the process with an unhandled rejection when discovery fails.
 */
export class NodeClient extends EventStoreDBClient {
  /** Sends appends down one ordered stream. Such appends have no timer, so only a restore asks for this. */
  pipelinesAppends = false;

  protected override handleError = (): Promise<void> => Promise.resolve();
  protected override supports = (): Promise<boolean> => Promise.resolve(this.pipelinesAppends);

  private channel: { close(): void } | undefined;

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
    client.channel = await client.getChannel();
    return client;
  }

  async close(): Promise<void> {
    // Calls that are about to start go first: on a closed channel they throw where nothing can catch it.
    await new Promise(setImmediate);
    void this.dispose();
    this.channel?.close();
  }
}
