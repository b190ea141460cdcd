import { connect, type Socket } from 'node:net';

export interface Answer {
  readonly status: number;
  readonly text: string;
}

/**
 * One keep-alive HTTP/1.1 connection with one request at a time. The load shares two cores with the servers, and
 * Node's own clients would take more of them than a server does.
 */
export class Connection {
  private readonly socket: Socket;
  private readonly headers: string;
  private received = '';
  private waiting: { resolve: (answer: Answer) => void; reject: (error: Error) => void } | undefined;

  constructor(url: string, token?: string) {
    const { host, hostname, port } = new URL(url);
    this.headers = `host: ${host}\r\ncontent-type: application/json\r\n${token ? `authorization: Bearer ${token}\r\n` : ''}`;
    // Latin-1 keeps a character to a byte, so lengths in headers count characters.
    const buffer = Buffer.allocUnsafe(64 * 1024);
    const callback = (length: number): boolean => this.receive(buffer.toString('latin1', 0, length));
    this.socket = connect({
      host: hostname,
      port: Number(port),
      noDelay: true,
      onread: { buffer, callback },
    });
    this.socket.on('error', (error) => this.waiting?.reject(error));
    this.socket.on('close', () => this.waiting?.reject(new Error(`${url} closed the connection.`)));
  }

  /** Rejects unless the status is `expected`: a wrong answer must never count as throughput. */
  send(method: string, path: string, body: object, expected: number, headers = ''): Promise<string> {
    const json = JSON.stringify(body);
    return this.exchange(
      `${method} ${path} HTTP/1.1\r\n${this.headers}${headers}content-length: ${Buffer.byteLength(json)}\r\n\r\n${json}`,
      expected,
    );
  }

  post(path: string, body: object, expected: number, headers?: string): Promise<string> {
    return this.send('POST', path, body, expected, headers);
  }

  get(path: string): Promise<string> {
    return this.exchange(`GET ${path} HTTP/1.1\r\n${this.headers}\r\n`, 200);
  }

  close(): void {
    this.socket.destroy();
  }

  private exchange(request: string, expected: number): Promise<string> {
    return new Promise((succeed, reject) => {
      if (this.socket.destroyed) return reject(new Error('The connection is closed.'));
      const resolve = ({ status, text }: Answer): void =>
        status === expected
          ? succeed(text)
          : reject(new Error(`${request.split('\r', 1)[0]} gave ${status}: ${text}`));
      this.waiting = { resolve, reject };
      this.socket.write(request);
    });
  }

  private receive(chunk: string): true {
    const received = (this.received += chunk);
    const bodyStart = received.indexOf('\r\n\r\n') + 4;
    if (bodyStart < 4) return true;
    const length = /content-length: (\d+)/i.exec(received.slice(0, bodyStart))?.[1];
    if (length ? received.length < bodyStart + Number(length) : !received.endsWith('\r\n0\r\n\r\n'))
      return true;
    const { waiting } = this;
    this.received = '';
    this.waiting = undefined;
    waiting?.resolve({ status: Number(received.slice(9, 12)), text: received.slice(bodyStart) });
    return true;
  }
}

/** The first string field of that name in a JSON text, found without parsing the rest. */
export function field(json: string, name: string): string {
  const start = json.indexOf(`"${name}":"`) + name.length + 4;
  return json.slice(start, json.indexOf('"', start));
}
