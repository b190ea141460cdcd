import type { Outdated } from '../contract/index.js';

/** A duration as people say it: `84 ms`, `4.2 s`, `5 min 30 s`, `2 h 10 min`. */
export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${Math.round(ms / 100) / 10} s`;
  const seconds = Math.round(ms / 1000);
  const [large, small] =
    seconds < 3600
      ? [`${Math.floor(seconds / 60)} min`, `${seconds % 60} s`]
      : [`${Math.floor(seconds / 3600)} h`, `${Math.floor(seconds / 60) % 60} min`];
  return small.startsWith('0') ? large : `${large} ${small}`;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A value from the input, quoted and cut short, for a message. */
export function quoted(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}

/** Both numbers, the counter and the cause. `other` names the deployment that outdates the request. */
export function whyOutdated({ cause, sequence, newerSequence, counter }: Outdated, other: string): string {
  const own = `sequence ${sequence}${counter === null ? '' : ` of counter ${quoted(counter)}`}`;
  switch (cause) {
    case 'newer':
      return `${own} is below ${newerSequence}, which ${other} has`;
    case 'inherited':
      return `${own} is below ${newerSequence}, which ${other} had before counters existed`;
    case 'rerun':
      return `${own} has run before, and ${other} came after it`;
    case 'rollback':
      return `${own} would undo ${other}, a rollback that came after sequence ${newerSequence}`;
  }
}
