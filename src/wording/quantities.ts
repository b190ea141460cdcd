/** A duration as people say it: `84 ms`, `4.2 s`, `5 min 30 s`, `2 h 10 min`, `4 d 1 h`. */
export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${Math.round(ms / 100) / 10} s`;
  const seconds = Math.round(ms / 1000);
  const [days, hours, minutes] = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60].map(
    Math.floor,
  );
  const parts = [`${days} d`, `${hours} h`, `${minutes} min`, `${seconds % 60} s`];
  const isSome = (part: string): boolean => !part.startsWith('0');
  return parts.slice(parts.findIndex(isSome)).slice(0, 2).filter(isSome).join(' ');
}

/** As `duration`, in whole seconds, for an age or a counter that ticks. */
export function elapsed(ms: number): string {
  return ms < 1000 ? '0 s' : duration(Math.floor(ms / 1000) * 1000);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}
