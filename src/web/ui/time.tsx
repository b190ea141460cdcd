import type { ReactNode } from 'react';
import { serverTime, useNow } from '../live/clock.js';
import { age, TIME_FORMATS } from './words.js';

export function Time({ at, to = 'second' }: { at: string; to?: keyof typeof TIME_FORMATS }): ReactNode {
  const date = new Date(at);
  const lacksYear = to !== 'minute' && date.getFullYear() !== new Date(serverTime()).getFullYear();
  return (
    <time dateTime={at} title={at}>
      {lacksYear && `${date.getFullYear()} `}
      {TIME_FORMATS[to].format(date)}
    </time>
  );
}

export function Ago({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {age(useNow() - Date.parse(at))}
    </time>
  );
}
