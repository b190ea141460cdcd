import type { CSSProperties } from 'react';
import { COLOUR_CODE } from '../../collections/terminal-codes.js';
import { colourSettings } from '../../wording/log-text.js';

export interface Span {
  readonly text: string;
  readonly style: CSSProperties;
}

const STYLES: Record<number, CSSProperties> = {
  1: { fontWeight: 700 },
  2: { opacity: 0.75 },
  3: { fontStyle: 'italic' },
  4: { textDecoration: 'underline' },
  22: { fontWeight: undefined, opacity: undefined },
  23: { fontStyle: undefined },
  24: { textDecoration: undefined },
  39: { color: undefined },
  49: { backgroundColor: undefined },
};

/** A terminal's 256 colours: 16 named ones, a cube, and greys. */
function paletteColour(index: number): string {
  if (index < 16) return `var(--ansi-${index % 8})`;
  if (index >= 232) return rgb(Array<number>(3).fill(8 + 10 * (index - 232)));
  const levels = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6);
  return rgb(levels.map((level) => level && 55 + 40 * level));
}

const rgb = (parts: number[]): string => `rgb(${parts.join(' ')})`;

function colourOf([code = 0, mode, ...rest]: number[]): string {
  if (code % 10 !== 8) return paletteColour(code % 10);
  return mode === 5 ? paletteColour(rest[0]!) : rgb(rest);
}

/** Text is never darker, and a background never stronger, than can be read on the log's dark page. */
function apply(style: CSSProperties, setting: number[]): CSSProperties {
  const [code = 0] = setting;
  if (code === 0) return {};
  if (code < 30 || code in STYLES) return { ...style, ...STYLES[code] };
  const isText = code < 40 || (code >= 90 && code < 100);
  return isText
    ? { ...style, color: `oklch(from ${colourOf(setting)} max(l, 0.7) c h)` }
    : { ...style, backgroundColor: `color-mix(in srgb, ${colourOf(setting)} 25%, transparent)` };
}

/** The pieces of each row, with their styles. A style lasts from one row into the next. */
export function spansOf(rows: readonly string[]): Span[][] {
  let style: CSSProperties = {};
  return rows.map((row) =>
    row.split(COLOUR_CODE).flatMap((part, index) => {
      if (index % 2 === 0) return part ? [{ text: part, style }] : [];
      style = colourSettings(part).reduce(apply, style);
      return [];
    }),
  );
}
