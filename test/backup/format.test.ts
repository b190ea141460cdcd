import { Readable } from 'node:stream';
import fc from 'fast-check';
import { decodeBackup } from '../../src/store/backup/format.js';
import { backupOf, sampleEvents } from './sample-log.js';

const events = sampleEvents(5);
const backup = await backupOf(events);
const lines = backup.trimEnd().split('\n');

async function decode(...chunks: (string | Buffer)[]) {
  const decoded = [];
  for await (const event of decodeBackup(Readable.from(chunks.map((chunk) => Buffer.from(chunk))))) {
    decoded.push(event);
  }
  return decoded;
}

test.each([
  ['as written', backup],
  ['with a byte order mark and CRLF', `\ufeff${backup.replaceAll('\n', '\r\n')}`],
  ['without its last line end', backup.trimEnd()],
  ['with blank lines', `\n${lines.join('\n\n')}\n\n`],
])('a backup %s gives back its events', async (_how, text) => {
  expect(await decode(text)).toEqual(events);
});

test('a character may be split between chunks', async () => {
  expect(await decode(...[...Buffer.from(backup)].map((byte) => Buffer.of(byte)))).toEqual(events);
});

test.each([
  ['is empty', '', 'is empty'],
  ['is something else', '{"name":"shop"}\n', 'not a Shiplock backup'],
  ['is from a later version', backup.replace('"version":1', '"version":2'), 'format version 2'],
  ['lacks its trailer', lines.slice(0, -1).join('\n'), 'cut off: it ends at line 6'],
  ['lacks an event', lines.toSpliced(1, 1).join('\n'), 'line 3 has revision 1 of a stream where 0 is due'],
  ['lacks its last event', lines.toSpliced(5, 1).join('\n'), 'counts 5 events, but there are 4'],
  ['has two events swapped', lines.with(1, lines[2]).with(2, lines[1]).join('\n'), 'checksum'],
  ['has an edited event', backup.replace('"n":3', '"n":4'), 'checksum'],
  ['is two backups', backup + backup, 'line 8 comes after the trailer'],
  ['has an endless line', 'x'.repeat(3_000_000), 'longer than any event'],
])('a file that %s is refused', async (_what, text, message) => {
  await expect(decode(text)).rejects.toThrow(message);
});

test('a backup is refused wherever it is cut or a bit is flipped', async () => {
  const bytes = Buffer.from(backup.trimEnd());
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(7), async (offset, bit) => {
      const flipped = Buffer.from(bytes);
      flipped[offset] ^= 1 << bit;
      await expect(decode(bytes.subarray(0, offset))).rejects.toThrow('backup');
      await expect(decode(flipped)).rejects.toThrow('backup');
    }),
    { seed: 1, numRuns: 200 },
  );
});
