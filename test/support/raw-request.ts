import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Api } from './api.js';

/** Calls `act` with each number below `count`, `atOnce` at a time. */
export async function times(count: number, atOnce: number, act: (n: number) => Promise<unknown>) {
  let next = 0;
  await Promise.all(
    Array.from({ length: atOnce }, async () => {
      while (next < count) await act(next++);
    }),
  );
}

/** A connection that sends a request, and reads no more of the answer than its status. */
export class RawRequest {
  status: number | undefined;
  readonly socket: Socket;

  constructor(
    private readonly api: Api,
    method: string,
    path: string,
    options?: object,
  ) {
    this.socket = connect(Number(new URL(api.url).port), '127.0.0.1').on('error', () => {});
    this.socket.once('data', (start) => {
      this.status = Number(String(start).slice(9, 12));
      this.socket.pause();
    });
    this.pipeline(method, path, options);
  }

  /** Sends a request without waiting for the answers to those before it. */
  pipeline(method: string, path: string, { body = '', length = body.length } = {} as any) {
    const headers = `host: shiplock\r\nauthorization: Bearer ${this.api.token}\r\ncontent-length: ${length}`;
    this.socket.write(`${method} ${path} HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
  }
}

export async function withConnections(
  count: number,
  open: (n: number) => RawRequest,
  use: (all: RawRequest[]) => Promise<unknown>,
) {
  const all: RawRequest[] = [];
  try {
    await times(count, 100, (n) => once((all[n] = open(n)).socket, 'connect'));
    await use(all);
  } finally {
    for (const { socket } of all) socket.destroy();
  }
}

export const having = (all: RawRequest[], status: number) =>
  all.filter((each) => each.status === status).length;
