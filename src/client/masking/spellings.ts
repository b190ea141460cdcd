/** Masking these would garble the log, and hide nothing. */
const SHORTEST_SECRET = 4;
const SWITCH = /^(true|false|none|null)$/i;

/** Each way in which a program is likely to print a secret. */
export function spellingsOf(secret: string): string[] {
  const value = secret.trim().toWellFormed();
  if (!isWorthMasking(value)) return [];
  const inUrl = encodeURIComponent(value);
  const spellings = [
    value,
    // A tool may indent the lines of a key, or print only some.
    ...value.split(/[\r\n]+|\\n/).map((line) => line.trim()),
    inUrl,
    inUrl.replace(/%../g, (escape) => escape.toLowerCase()),
    new URLSearchParams({ '': value }).toString().slice(1),
    JSON.stringify(value).slice(1, -1),
    // As `set -x` quotes it.
    value.replaceAll("'", String.raw`'\''`),
    ...inBase64(value),
  ];
  return spellings.filter(isWorthMasking);
}

function isWorthMasking(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !SWITCH.test(value);
}

/** Base64 works on three bytes at a time, so the text depends on what comes before, as in `user:password`. */
function inBase64(value: string): string[] {
  const bytes = Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte)).join('');
  const inside = [0, 1, 2].map((skipped) =>
    btoa(bytes.slice(skipped, bytes.length - ((bytes.length - skipped) % 3))),
  );
  return [btoa(bytes), ...inside].filter((text) => text.length >= 2 * SHORTEST_SECRET);
}
