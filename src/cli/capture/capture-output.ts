import { fstatSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { messageOf } from '../../client/errors.js';
import { Masker } from '../../client/masking/masker.js';
import { tell } from '../output.js';
import { OutputRelay } from './output-relay.js';
import { secretsIn } from './secrets.js';

export interface CaptureSettings {
  readonly log: (text: string) => void;
  /** To be masked besides those of this process's variables. */
  readonly secrets: readonly string[];
  /** For the processes that pass the output on. */
  readonly variables: NodeJS.ProcessEnv;
  readonly interrupt: AbortSignal;
}

export interface Capture {
  /** The command's standard output and error. */
  readonly output: readonly [number, number];
  /** Call it once the command has ended. */
  close(): Promise<void>;
}

/** Copies a command's output to its deployment's log. If it cannot, it says so: a log is not worth a deploy. */
export async function captureOutput(settings: CaptureSettings): Promise<Capture | undefined> {
  const streams: CapturedStream[] = [];
  const close = async (): Promise<void> => void (await Promise.all(streams.map((stream) => stream.close())));
  try {
    // One pipe keeps the order of the two where they end up together, as on a terminal.
    const targets = isSameFile(1, 2) ? ([1] as const) : ([1, 2] as const);
    for (const target of targets) streams.push(await captureStream(target, settings));
  } catch (error) {
    await close();
    tell(`No log is kept: --log needs sh, cat, mkfifo and a temporary folder. ${messageOf(error)}`, 'yellow');
    return undefined;
  }
  // So that a silent command has an empty log, rather than none.
  settings.log('');
  return { output: [streams[0]!.commandEnd, streams.at(-1)!.commandEnd], close };
}

interface CapturedStream extends Pick<Capture, 'close'> {
  readonly commandEnd: number;
}

async function captureStream(
  target: 1 | 2,
  { log, secrets, variables, interrupt }: CaptureSettings,
): Promise<CapturedStream> {
  const decoder = new StringDecoder();
  const masker = new Masker([...secretsIn(process.env), ...secrets]);
  const relay = await OutputRelay.open(target, { PATH: process.env.PATH, ...variables }, (bytes) =>
    log(masker.write(decoder.write(bytes))),
  );
  return {
    commandEnd: relay.commandEnd,
    async close() {
      await relay.close(interrupt);
      const rest = masker.write(decoder.end()) + masker.end();
      if (rest) log(rest);
    },
  };
}

function isSameFile(one: number, other: number): boolean {
  const [first, second] = [fstatSync(one), fstatSync(other)];
  return first.dev === second.dev && first.ino === second.ino;
}
