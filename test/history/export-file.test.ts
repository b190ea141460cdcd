import { readIncident } from '../../src/replay/index.js';
import { PROJECT, World } from '../domain/properties-world.js';
import { exportOf } from './export-of.js';

const exported = (world: World) => exportOf(PROJECT, world.events, world.now + 1);
const publish = () => ({ step: 'publish' });

test.each<[string, (lines: string[]) => string[], RegExp]>([
  ['cut short', (lines) => lines.slice(0, -1), /^Line 3: The incident file is cut short/],
  ['missing an event', (lines) => lines.toSpliced(1, 1), /^Line 3: The file had 2 events/],
  ['with a broken line', (lines) => lines.with(2, '{"v":1,'), /^Line 3: This is not valid JSON/],
  [
    'with a bad field',
    (lines) => lines.with(1, lines[1]!.replace('300', '-1')),
    /^Line 2: "data.leaseSeconds"/,
  ],
  [
    'with a refusal of nothing',
    (lines) =>
      lines.with(
        2,
        lines[2]!.replace(/DeploymentClaimed(.*"data":\{)/, 'PublishRejected$1"code":"outdated",'),
      ),
    /^Line 3: A PublishRejected must directly follow/,
  ],
  [
    'of a later format',
    (lines) => lines.with(0, lines[0]!.replace('"v":2', '"v":3')),
    /^Line 1: .*upgrade Shiplock/,
  ],
])('a file %s is refused with its line', async (_what, spoil, message) => {
  const lines = (await exported(World.after([publish()]))).trimEnd().split('\n');
  expect(() => readIncident(spoil(lines).join('\n'))).toThrow(message);
});

test('an export is recognised with its keys in another order', async () => {
  const file = await exported(World.after([publish()]));
  const reordered = file.replaceAll(/^.+$/gm, (line) =>
    JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(line)).reverse())),
  );
  expect(readIncident(reordered)).toEqual(readIncident(file));
});
