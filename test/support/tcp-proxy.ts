import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

type Chunk = Buffer | 'end';

/** A loopback proxy in front of a test's own server, for staging network faults. */
export class TcpProxy {
  private readonly server = createServer((client) => this.accept(client));
  private readonly sockets = new Set<Socket>();
  private refusing = false;
  /** Deliveries held back by a black hole, while there is one. */
  private held: (() => void)[] | undefined;
  private delayMs = 0;
  private trap: { matching: string; sprung: () => void } | undefined;

  /** `target` is the server's URL, with its port. */
  static async start(target: string): Promise<TcpProxy> {
    const proxy = new TcpProxy(new URL(target));
    await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  private constructor(private target: URL) {}

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** The target's URL, through the proxy. */
  get url(): string {
    const url = new URL(this.target);
    url.host = `127.0.0.1:${this.port}`;
    return url.href;
  }

  /** Breaks every connection, and each new one, until `restore`. */
  cut(): void {
    this.refusing = true;
    for (const socket of this.sockets) socket.destroy();
  }

  /** Leads new connections to the server at `url`, as a virtual address does after a failover. */
  moveTo(url: string): void {
    this.target = new URL(url);
  }

  /** Keeps connections open but lets nothing through, not even a hang-up. `restore` delivers it all, late. */
  blackHole(): void {
    this.held ??= [];
  }

  /** Adds latency in each direction. */
  delay(ms: number): void {
    this.delayMs = ms;
  }

  /** Forwards the next request that contains `matching`, and breaks its connection in place of the reply. */
  dropReply(matching = ''): Promise<void> {
    return new Promise((sprung) => (this.trap = { matching, sprung }));
  }

  /** Ends every fault. */
  restore(): void {
    const held = this.held ?? [];
    this.refusing = false;
    this.held = this.trap = undefined;
    this.delayMs = 0;
    for (const deliver of held) deliver();
  }

  async close(): Promise<void> {
    this.cut();
    await once(this.server.close(), 'close');
  }

  private accept(client: Socket): void {
    if (this.refusing) return void client.destroy();
    const upstream = connect(Number(this.target.port), this.target.hostname);
    const toUpstream = this.lane(upstream);
    const toClient = this.lane(client);
    let onReply: (() => void) | undefined;
    client.allowHalfOpen = true;
    client.on('data', (request) => {
      if (this.trap && request.includes(this.trap.matching)) {
        onReply = this.trap.sprung;
        this.trap = undefined;
      }
      toUpstream(request);
    });
    upstream.on('data', (reply) => {
      if (!onReply) return toClient(reply);
      client.destroy();
      onReply();
    });
    client.on('end', () => toUpstream('end')).on('close', () => toUpstream('end'));
    upstream.on('close', () => toClient('end'));
  }

  /** Returns a function that delivers to `socket` in order, subject to the faults in force. */
  private lane(socket: Socket): (chunk: Chunk) => void {
    this.sockets.add(socket.setNoDelay());
    socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
    let previous: Promise<unknown> = Promise.resolve();
    return (chunk) => {
      const { held, delayMs } = this;
      const released = held && new Promise<void>((resolve) => held.push(resolve));
      const delayed = delayMs > 0 && new Promise((resolve) => setTimeout(resolve, delayMs));
      previous = Promise.all([previous, released, delayed]).then(() => {
        if (socket.writable) return chunk === 'end' ? socket.end() : socket.write(chunk);
      });
    };
  }
}
