import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, mkdtempSync, openSync, readSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { promisify } from 'node:util';
import { onAbort, pause } from '../../client/timing.js';

/**
 * Copies what shiplock sends it, says so by closing descriptor 4, and then copies straight from the command's pipe.
 * So a daemon, or a command whose shiplock was killed, keeps its output. Only a reader that has left ends it early.
 */
const RELAY = `trap '' INT TERM HUP QUIT
copy() { cat; status=$?; [ $status -gt 128 ] && exit; [ $status = 0 ] || cat >/dev/null; }
copy; exec <&3 4>&-; copy`;
/** The most that Linux lets a pipe hold. */
const PIPE_BYTES = 1024 * 1024;
const FLUSH_MS = 1000;

/**
 * A pipe for a command's output, which shiplock reads and passes on unchanged to one of its own descriptors. Another
 * process does that writing, so a reader that is slow holds up the command, as it would anyway, but no heartbeat.
 */
export class OutputRelay {
  private readonly reader: Socket;
  private readonly relayEnded = new AbortController();

  /** `variables` are those of the relay's process. */
  static async open(
    target: 1 | 2,
    variables: NodeJS.ProcessEnv,
    onOutput: (bytes: Buffer) => void,
  ): Promise<OutputRelay> {
    const { ownEnd, commandEnd, relayEnd } = await openPipe();
    const child = spawn('sh', ['-c', RELAY], {
      detached: true,
      cwd: '/',
      stdio: ['pipe', target, 'ignore', relayEnd, 'pipe'],
      env: variables,
    });
    closeSync(relayEnd);
    await once(child, 'spawn').catch((error: unknown) => {
      for (const end of [ownEnd, commandEnd]) closeSync(end);
      throw error;
    });
    child.unref();
    return new OutputRelay(commandEnd, ownEnd, child.stdin!, child.stdio[4] as Readable, onOutput);
  }

  private constructor(
    /** The descriptor for the command to write to. */
    readonly commandEnd: number,
    private readonly ownEnd: number,
    private readonly toRelay: Writable,
    private readonly fromRelay: Readable,
    private readonly onOutput: (bytes: Buffer) => void,
  ) {
    this.reader = new Socket({ fd: ownEnd, writable: false });
    this.reader.on('data', (bytes: Buffer) => this.pass(bytes) || this.reader.pause());
    toRelay.on('drain', () => this.reader.resume()).on('error', () => undefined);
    fromRelay.on('error', () => undefined).resume();
    fromRelay.on('close', () => {
      // The command then finds its pipe closed, as it would have without shiplock.
      this.stopReading();
      this.relayEnded.abort();
    });
  }

  /** Takes what the command has written so far. It does not wait for a daemon that keeps the pipe open. */
  async close(interrupt: AbortSignal): Promise<void> {
    this.stopReading();
    closeSync(this.commandEnd);
    this.toRelay.end();
    const { signal: ended } = this.relayEnded;
    await pause(FLUSH_MS, ended);
    // The open pipes keep this process alive until a slow reader has it all, unless it is told to stop.
    const stopListening = onAbort(interrupt, () =>
      [this.toRelay, this.fromRelay].forEach((pipe) => pipe.destroy()),
    );
    onAbort(ended, stopListening);
  }

  private pass(bytes: Buffer): boolean {
    this.onOutput(bytes);
    return this.toRelay.write(bytes);
  }

  private stopReading(): void {
    if (this.reader.destroyed) return;
    while (this.reader.read() !== null);
    const rest = Buffer.allocUnsafe(PIPE_BYTES);
    try {
      this.pass(rest.subarray(0, readSync(this.ownEnd, rest)));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
    this.reader.destroy();
  }
}

/** Node's own pipes are sockets, on which `echo > /dev/stderr` fails. */
async function openPipe(): Promise<{ ownEnd: number; commandEnd: number; relayEnd: number }> {
  const directory = mkdtempSync(join(tmpdir(), 'shiplock-'));
  try {
    const path = join(directory, 'output');
    await promisify(execFile)('mkfifo', [path]);
    // In this order none of them waits for the other side.
    const ownEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return {
      ownEnd,
      commandEnd: openSync(path, constants.O_WRONLY),
      relayEnd: openSync(path, constants.O_RDONLY),
    };
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
