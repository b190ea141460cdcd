import { getEventListeners } from 'node:events';
import { jest } from '@jest/globals';
import { Alarm } from '../../src/runtime/alarm.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function sleepOn(alarm: Alarm, signal = new AbortController().signal) {
  let awake = false;
  void alarm.wait(1000, signal).then(() => (awake = true));
  return async (ms: number) => {
    await jest.advanceTimersByTimeAsync(ms);
    return awake;
  };
}

test('a sleep lasts its full time', async () => {
  const isAwakeAfter = sleepOn(new Alarm());
  expect(await isAwakeAfter(999)).toBe(false);
  expect(await isAwakeAfter(1)).toBe(true);
});

test('a ring ends the sleep and leaves no timer or listener behind', async () => {
  const alarm = new Alarm();
  const { signal } = new AbortController();
  const isAwakeAfter = sleepOn(alarm, signal);
  alarm.ring();
  expect(await isAwakeAfter(0)).toBe(true);
  expect(jest.getTimerCount()).toBe(0);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('rings while no one sleeps end the next sleep only', async () => {
  const alarm = new Alarm();
  alarm.ring();
  alarm.ring();
  expect(await sleepOn(alarm)(0)).toBe(true);
  expect(await sleepOn(alarm)(999)).toBe(false);
});

test('an abort ends this sleep and every later one', async () => {
  const alarm = new Alarm();
  const controller = new AbortController();
  const isAwakeAfter = sleepOn(alarm, controller.signal);
  controller.abort();
  expect(await isAwakeAfter(0)).toBe(true);
  expect(await sleepOn(alarm, controller.signal)(0)).toBe(true);
});
