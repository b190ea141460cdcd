import { setImmediate } from 'node:timers/promises';
import { FairQueue } from '../../src/server/shares/fair-queue.js';
import { SHARED_LIMITS } from '../../src/server/shares/limits.js';
import { Shares } from '../../src/server/shares/shares.js';

function takeAll(shares: Shares, token: string) {
  const releases = [];
  while (shares.hasRoom(token)) releases.push(shares.take(token));
  return releases;
}

describe('shares', () => {
  test('give a token that is alone its whole limit, and leave room for the next', () => {
    const shares = new Shares(SHARED_LIMITS.waits);
    const taken = ['a', 'b', 'c'].map((token) => takeAll(shares, token).length);
    expect(taken).toEqual([10_000, 2000, 400]);
  });

  test('never pass the total, and come back when they are released', () => {
    const shares = new Shares({ perToken: 8, total: 10 });
    const releases = ['a', 'b', 'c', 'd'].flatMap((token) => takeAll(shares, token));
    expect(releases).toHaveLength(10);
    for (const release of releases) release();
    expect(takeAll(shares, 'd')).toHaveLength(8);
  });
});

describe('a fair queue', () => {
  function staged(queue: FairQueue) {
    const started: string[] = [];
    const finishes = new Map<string, () => void>();
    return {
      started,
      add: (name: string, options?: object) =>
        queue.run(
          name[0]!,
          () => new Promise<void>((finish) => (started.push(name), finishes.set(name, finish))),
          options,
        ),
      finish: (name: string) => (finishes.get(name)!(), setImmediate()),
    };
  }

  test('lets tokens take turns, however long one line is', async () => {
    const { add, finish, started } = staged(new FairQueue({ perToken: 1, total: 1 }));
    for (const name of ['a1', 'a2', 'a3', 'a4', 'b1', 'b2']) void add(name);
    for (let done = 0; done < 5; done++) await finish(started[done]!);
    expect(started).toEqual(['a1', 'a2', 'b1', 'a3', 'b2', 'a4']);
  });

  test('weighs work by its amount, and starts all that fits once that is returned', async () => {
    const { add, finish, started } = staged(new FairQueue({ perToken: 10, total: 20 }));
    void add('a1', { amount: 12 });
    for (const name of ['a2', 'a3', 'b1']) void add(name);
    expect(started).toEqual(['a1', 'b1']);
    await finish('a1');
    expect(started).toEqual(['a1', 'b1', 'a2', 'a3']);
  });

  test('never runs work that has timed out, and goes on after work that fails', async () => {
    const queue = new FairQueue({ perToken: 1, total: 1 });
    const { add, finish, started } = staged(queue);
    void add('a1');
    const timeout = { deadline: performance.now(), error: () => new Error('too late') };
    await expect(add('a2', { timeout })).rejects.toThrow('too late');
    const failing = queue.run('a', () => Promise.reject(new Error('failed'))).catch(String);
    void add('a3');
    await finish('a1');
    expect([await failing, started]).toEqual(['Error: failed', ['a1', 'a3']]);
  });
});
