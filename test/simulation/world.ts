import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import type { Random } from './random.js';

export const EPOCH = Date.parse('2027-03-01T12:00:00Z');

/** One process, with clocks of its own. */
export class Process {
  alive = true;
  pausedUntil = 0;
  wallClockSkewMs = 0;

  constructor(readonly startedAt = 0) {}
}

interface Task {
  at: number;
  readonly process: Process;
  run: (() => void) | undefined;
}

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

/**
 * Virtual time for several processes in one. A fake-timer library has a single clock and a single queue, and so
 * cannot pause, kill or skew one process. Processes talk only through `schedule`, so all the promise callbacks that
 * follow from a task belong to that task's process.
 */
export class World {
  now = 0;
  current = new Process();
  /** The next task is last. */
  private readonly tasks: Task[] = [];

  constructor(readonly random: Random) {}

  schedule(process: Process, delayMs: number, run: () => void): Task {
    return this.enqueue({ at: this.now + delayMs, process, run });
  }

  /** Runs `work` in `process`, and hands its result back to the calling one. It never settles if `process` dies. */
  runIn<Result>(process: Process, work: () => Promise<Result>): Promise<Result> {
    const caller = this.current;
    return new Promise((resolve, reject) =>
      this.schedule(process, 0, () =>
        work().then(
          (result) => this.schedule(caller, 0, () => resolve(result)),
          (error) => this.schedule(caller, 0, () => reject(error)),
        ),
      ),
    );
  }

  /** Runs `main` with this world's timers, clocks and random ids in place of the real ones. */
  async run<Result>(main: () => Promise<Result>): Promise<Result> {
    const realImmediate = setImmediate;
    const restore = this.replaceGlobals();
    try {
      let isOver = false;
      const result = main().finally(() => (isOver = true));
      await new Promise<void>((finished, stuck) => {
        result.catch(() => {});
        const step = () => {
          if (isOver) return finished();
          if (!this.runNextTask())
            return stuck(new Error('Nothing is left to run, and the run is not over.'));
          realImmediate(step);
        };
        realImmediate(step);
      });
      return await result;
    } finally {
      restore();
    }
  }

  private runNextTask() {
    for (let task; (task = this.tasks.pop());) {
      if (!task.run || !task.process.alive) continue;
      if (task.process.pausedUntil > task.at) {
        task.at = task.process.pausedUntil;
        this.enqueue(task);
        continue;
      }
      this.now = task.at;
      this.current = task.process;
      task.run();
      return true;
    }
    return false;
  }

  private enqueue(task: Task) {
    let [low, high] = [0, this.tasks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.tasks[middle]!.at > task.at) low = middle + 1;
      else high = middle;
    }
    this.tasks.splice(low, 0, task);
    return task;
  }

  private replaceGlobals() {
    const replacements: [any, string, unknown][] = [
      [
        globalThis,
        'setTimeout',
        (run: () => void, ms = 1) => this.schedule(this.current, Math.max(ms, 1), run),
      ],
      [timers, 'setTimeout', sleep],
      [globalThis, 'setImmediate', (run: () => void) => this.schedule(this.current, 0.01, run)],
      [globalThis, 'clearTimeout', (task?: Task) => task && (task.run = undefined)],
      [performance, 'now', () => this.now - this.current.startedAt],
      [Date, 'now', () => Math.floor(EPOCH + this.now + this.current.wallClockSkewMs)],
      [crypto, 'randomUUID', () => this.random.uuid()],
    ];
    const swap = () => {
      for (const entry of replacements) [entry[0][entry[1]], entry[2]] = [entry[2], entry[0][entry[1]]];
      syncBuiltinESMExports();
    };
    swap();
    return swap;
  }
}
