import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../support/until.js';
import { isAlive, useServer } from './fixture.js';

export const NODE = `'${process.execPath}'`;
export const DAEMON = `${NODE} -e 'const c = require("child_process").spawn("sleep", ["60"], { detached: true, stdio: "ignore" }); c.unref(); console.log(String(c.pid))'`;
/** A shell with a child, an orphan and a daemon in a session of its own. */
export const TREE = `${DAEMON} >> "$DIR/pids"; sleep 60 & echo $! >> "$DIR/pids"; (sleep 60 & echo $! >> "$DIR/pids"); echo $$ >> "$DIR/pids"; wait`;
export const DEAF_TREE = `trap '' INT TERM; ${TREE}`;

/** Like Terraform, it outlasts a signal. It lists each in $DIR/signals, and ends when the test creates $DIR/go. */
export const TOOL = `${NODE} -e '
  const fs = require("fs"), dir = process.env.DIR;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => fs.appendFileSync(dir + "/signals", name + "\\n"));
  setInterval(() => (fs.existsSync(dir + "/go") || !fs.existsSync(dir)) && process.exit(), 20);
  fs.appendFileSync(dir + "/pids", process.pid + "\\n")'`;

/** As `useServer`, for tests of the command's processes. */
export function useProcesses() {
  const t = useServer();
  return Object.assign(t, {
    go: () => writeFileSync(join(t.directory, 'go'), ''),
    /** Writes a shell script, and gives the command that runs it. */
    script(name: string, text: string) {
      writeFileSync(join(t.directory, name), text);
      return `sh "$DIR/${name}"`;
    },
    async startedPids(count = 4) {
      const pids = (await t.untilLines('pids', count)).map(Number);
      t.cleanUp(() => pids.filter(isAlive).forEach((pid) => process.kill(pid, 'SIGKILL')));
      return pids;
    },
    /** The processes that are alive at the first sight of the claim's end. */
    async survivorsOfClaim(pids: number[]) {
      await until(async () => (await t.latest()).endedAt);
      return pids.filter(isAlive);
    },
  });
}
