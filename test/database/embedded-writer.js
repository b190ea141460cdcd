// Commits to the embedded database in the given directory, printing each acknowledged number, until it is killed.
import { openDatabase } from '../../dist/src/database/open-database.js';

const database = await openDatabase({ dataDir: process.argv[2] });
await database.query('create table numbers (n int)');
for (let n = 1; n <= 100_000; n++) {
  await database.query('insert into numbers values ($1)', [n]);
  console.log(n);
}
