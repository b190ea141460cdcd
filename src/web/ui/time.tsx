import type { ReactNode } from 'react';
import { useNow } from '../live/clock.js';
import { age, TIME_FORMATS } from './words.js';

export function Time({ at, to = 'second' }: { at: string; to?: keyof typeof TIME_FORMATS }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {TIME_FORMATS[to].format(Date.parse(at))}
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
