import type { Random } from '../simulation/random.js';
import { awkward } from './values.js';

/** A file with one thing wrong: a value, a line, or a few characters. */
export function damage(file: string, random: Random) {
  const lines = file.trimEnd().split('\n');
  const [one, other] = [
    random.chance(0.2) ? 0 : random.whole(0, lines.length - 1),
    random.whole(0, lines.length - 1),
  ];
  const at = random.whole(0, file.length);
  switch (random.whole(0, 7)) {
    case 0:
      return file.slice(0, at);
    case 1:
      return (
        file.slice(0, at) +
        String(random.pick(['"', ',', '\n', '{', '\0', ''])) +
        file.slice(at + random.whole(0, 9))
      );
    case 2:
      return lines.with(one, lines[other]!).join('\n');
    case 3:
      return lines.with(one, lines[other]!).with(other, lines[one]!).join('\n');
    default:
      return lines.with(one, withOneValueChanged(lines[one]!, random)).join('\n');
  }
}

function withOneValueChanged(line: string, random: Random) {
  if (!/^\{.*\}$/.test(line)) {
    const cells = line.split(',');
    return cells.with(random.whole(0, cells.length - 1), JSON.stringify(awkward(random))).join();
  }
  const value = JSON.parse(line);
  const fieldsOf = (outer: any): [any, string][] =>
    outer && typeof outer === 'object'
      ? Object.keys(outer).flatMap((key) => [[outer, key], ...fieldsOf(outer[key])])
      : [];
  const [outer, key] = random.pick(fieldsOf(value));
  outer[key] = random.chance(0.2) ? undefined : awkward(random);
  return JSON.stringify(value);
}
