// A process of its own, which stops a command when the shiplock that runs it is killed or frozen and cannot.
import { createInterface } from 'node:readline';
import { Api } from '../../client/api.js';
import { reportOutcome } from '../../client/report.js';
import { LONGEST_TIMER_MS } from '../../client/timing.js';
import { type GuardOrders, machineTime } from './guard.js';
import { STOP_SIGNALS } from './interrupts.js';
import { ProcessTree } from './process-tree.js';
import { isSuspended } from './signal-once.js';
import { stopTree } from './stop-tree.js';

const ORPHAN_GRACE_MS = 2000;

function msUntil(time: number): number {
  return time - machineTime(performance.now());
}

/** Resolves with the last orders when the pipe closes, which it does however shiplock ends. */
async function followOrders(): Promise<GuardOrders | undefined> {
  let orders: GuardOrders | undefined;
  let timer: NodeJS.Timeout | undefined;
  for await (const line of createInterface({ input: process.stdin })) {
    const { tree, stopBy } = (orders = JSON.parse(line) as GuardOrders);
    clearTimeout(timer);
    // Some slack lets orders that are already in the pipe come first.
    const delayMs = Math.min(Math.max(msUntil(stopBy), 20), LONGEST_TIMER_MS);
    timer = setTimeout(() => void new ProcessTree(tree).kill(), delayMs);
  }
  clearTimeout(timer);
  return orders;
}

async function takeOver({ tree, stopBy, graceEndsAt, report }: GuardOrders): Promise<void> {
  // Until now a signal could end the guard, since shiplock would have replaced it.
  for (const signal of STOP_SIGNALS) process.on(signal, () => undefined);
  const signalled = graceEndsAt !== undefined;
  await stopTree(new ProcessTree(tree), {
    signal: 'SIGTERM',
    // Those that are still suspended had not got theirs.
    select: signalled ? (members) => members.filter(isSuspended) : undefined,
    graceMs: signalled ? msUntil(graceEndsAt) : ORPHAN_GRACE_MS,
    stopBy: () => performance.now() + msUntil(stopBy),
  });
  if (!report) return;
  const api = new Api(report.server);
  await reportOutcome(api, report.deployment, report.body, { giveUpAt: performance.now() + msUntil(stopBy) });
}

// A shiplock that is done with its command kills the guard first.
void followOrders().then((orders) => orders && takeOver(orders));
