import type { LoggerService } from '@nestjs/common';
import { type DestinationStream, destination, type LogFn, pino } from 'pino';
import { isoTime } from '../../domain/index.js';

/** The server's structured log. Never give it a token, a header or a request body. */
export abstract class Log {
  abstract readonly debug: LogFn;
  abstract readonly info: LogFn;
  abstract readonly warn: LogFn;
  abstract readonly error: LogFn;
}

const GATHER_MS = 50;

/** Lines are written in the background, and dropped rather than hoarded if no one reads them. */
function standardOutput(): DestinationStream {
  const output = destination({ dest: 1, sync: false, maxLength: 16 * 1024 * 1024 });
  // The destination could gather lines itself, but it measures all that it holds at every line.
  const lines: string[] = [];
  const flush = (): boolean => output.write(lines.splice(0).join(''));
  return { write: (line) => void (lines.push(line) === 1 && setTimeout(flush, GATHER_MS)) };
}

export function createLog(level: string, output: DestinationStream = standardOutput()): Log {
  return pino(
    {
      level,
      base: undefined,
      timestamp: () => `,"time":"${isoTime(Date.now())}"`,
      formatters: { level: (label) => ({ level: label }) },
      // Drivers hang connections, and so passwords, on their errors.
      serializers: { err: describeError },
    },
    output,
  );
}

function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return String(error);
  return {
    type: error.name,
    message: error.message,
    stack: error.stack,
    cause: error.cause ? describeError(error.cause) : undefined,
  };
}

/** Logs a background loop's failures ever more rarely, so that an outage does not flood the log. */
export function logFailures(log: Log, message: string): (error: unknown, failuresInARow: number) => void {
  return (err, failuresInARow) => {
    if (Number.isInteger(Math.log2(failuresInARow))) log.error({ err, failuresInARow }, message);
  };
}

/** Nest's own messages, of which only the troubles matter to an operator. */
export function nestLogger(log: Log): LoggerService {
  return {
    log: (message: unknown) => log.debug(String(message)),
    warn: (message: unknown) => log.warn(String(message)),
    error: (message: unknown) => log.error(String(message)),
  };
}
