// A process of its own, which stops a command when the shiplock that runs it is killed or frozen and cannot.
import { createInterface } from 'node:readline';
import type { GuardOrders } from './guard.js';
import { ProcessTree } from './process-tree.js';

const ORPHAN_GRACE_MS = 2000;

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);

let orders: GuardOrders | undefined;
let killAt = Infinity;
let timer: NodeJS.Timeout | undefined;

// The pipe closes when shiplock ends, however it ends. One that is done with its command kills the guard first.
for await (const line of createInterface({ input: process.stdin })) {
  const { tree, killAtMs } = (orders = JSON.parse(line) as GuardOrders);
  const leftMs = killAtMs - Number(process.hrtime.bigint() / 1_000_000n);
  killAt = performance.now() + leftMs;
  clearTimeout(timer);
  // Some slack lets orders that are already in the pipe come first.
  timer = setTimeout(() => void new ProcessTree(tree).ended(() => 0), Math.max(leftMs, 20));
}

clearTimeout(timer);
if (orders) {
  const tree = new ProcessTree(orders.tree);
  killAt = Math.min(killAt, performance.now() + ORPHAN_GRACE_MS);
  tree.signal('SIGTERM');
  await tree.ended(() => killAt);
}
