import { CSV_OPTIONS } from '../wording/audit-rows.js';
import { write } from './output.js';

/** Writes a row for each item, in which no cell can become a formula. `cellsOf` must give inert text. */
export async function writeCsv<Item>(
  names: readonly string[],
  items: AsyncIterable<Item>,
  cellsOf: (item: Item) => string[],
): Promise<void> {
  const { stringify } = await import('csv-stringify/sync');
  // Held back until the server has answered, so that a refusal leaves no file that looks like an empty list.
  let heading = stringify([names]);
  for await (const item of items) {
    await write(heading + stringify([cellsOf(item)], CSV_OPTIONS));
    heading = '';
  }
  await write(heading);
}
