import { existsSync } from 'node:fs';
import { cp, mkdtemp, rename } from 'node:fs/promises';

/** Gives a data directory an embedded cluster with no tables. Making one takes seconds, so a run makes one and copies it. */
export async function copyEmptyCluster(dataDir: string): Promise<void> {
  const original = process.env.SHIPLOCK_TEST_EMPTY_CLUSTER!;
  if (!existsSync(original)) {
    const { EmbeddedDatabase } = await import('../../src/database/embedded/embedded-database.js');
    const draft = await mkdtemp(original);
    await (await EmbeddedDatabase.open(draft)).close();
    await rename(draft, original).catch((error) => {
      // Another worker may have finished first.
      if (!existsSync(original)) throw error;
    });
  }
  await cp(original, dataDir, { recursive: true });
}
