import { quoted } from '../../wording/index.js';
import { listNames } from './columns.js';
import { FIELDS, type Reading } from './reading.js';

/** Says which column was read as what, so that a wrong guess is seen before the figures are believed. */
export function describeReading({ format, available, columns, outcomes }: Reading): string[] {
  const read = FIELDS.filter((field) => columns[field].length > 0).map((field) => {
    const names = columns[field].map(quoted).join(' or ');
    return names === quoted(field) ? field : `${names} as ${field}`;
  });
  const used = Object.values(columns).flat();
  // A tool's output has hundreds of other fields, and nobody expects them to be read.
  const unread = format ? [] : available.filter((name) => !used.includes(name));
  const understood = outcomes
    .filter(({ meaning }) => meaning)
    .map(({ word, meaning }) => `${quoted(word)} as ${meaning}`);
  const isPlain = outcomes.every(({ word, meaning }) => !meaning || meaning === word.toLowerCase());
  return [
    read.length > 0 && `Columns read${format ? ` (${format})` : ''}: ${read.join(', ')}.`,
    unread.length > 0 && `Columns not read: ${listNames(unread)}.`,
    !isPlain && `Outcomes read: ${understood.join(', ')}.`,
  ].filter((sentence) => sentence !== false);
}
