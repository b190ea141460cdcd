const DEFAULT_URL = /^http:\/\/(127\.0\.0\.1|localhost):7400$/;

/** A `shiplock` command that reaches this server. */
export function shellCommand(words: string): string {
  return `${DEFAULT_URL.test(location.origin) ? '' : `SHIPLOCK_URL=${location.origin} `}shiplock ${words}`;
}
