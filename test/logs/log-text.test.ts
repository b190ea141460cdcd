import fc from 'fast-check';
import { colourSettings, LogCleaner, withoutColours } from '../../src/wording/log-text.js';

function clean(...pieces: string[]) {
  const cleaner = new LogCleaner();
  return pieces.map((piece) => cleaner.write(piece)).join('') + cleaner.end();
}

test.each([
  ['\x1b[1;31mred\x1b[m\tx\r\n', '\x1b[1;31mred\x1b[m\tx\n'],
  ['10%\r20%\x1b[K\x1b[2J\x1b[?1049h\x1b[>4;2m', '10%\n20%'],
  ['\x1b]0;title\x07\x1b]52;c;ZXZpbA==\x1b\\a', 'a'],
  ['\x1bc\x9b2J\0\b\u202e', '\\u001bc\\u009b2J\\u0000\\u0008\\u202e'],
  ['\x1b\x1b[K[2J', '\\u001b[2J'],
  ['\x1b]0;never ended\nnext\x1b', '\\u001b]0;never ended\nnext\\u001b'],
])('%j is shown as %j, wherever it is split', (text, expected) => {
  for (let at = 0; at <= text.length; at++) expect(clean(text.slice(0, at), text.slice(at))).toBe(expected);
});

test('no text leaves a control code but colours, tabs and line breaks', () => {
  const piece = fc.string({
    unit: fc.constantFrom(...'\x1b\x1b\x1b[[]();1mK\\\x07\r\n\x9bP'),
    maxLength: 12,
  });
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(withoutColours(clean(...pieces))).not.toMatch(/[^\P{Cc}\n\t]/u);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a colour code cannot hide text, blink or carry another code', () => {
  expect(colourSettings('1;8;5;38;5;8;48;2;1;2;3')).toEqual([[1], [38, 5, 8], [48, 2, 1, 2, 3]]);
  expect(colourSettings(`38;5;${'9'.repeat(30)};38;2;1`)).toEqual([]);
  expect(colourSettings('')).toEqual([[0]]);
});
