import {
  type ClientHistory,
  GuaranteeCheck,
  type LogEntry,
  type Violation,
} from '../../src/guarantees/index.js';

export function checkGuarantees(log: Iterable<LogEntry>, history?: ClientHistory): Violation[] {
  const check = new GuaranteeCheck(history);
  for (const entry of log) check.see(entry);
  return check.finish();
}

export function describeViolation({ guarantee, message, entry, call }: Violation): string {
  const lines = [`${guarantee}: ${message}`];
  if (entry) {
    const { type, at, requestId } = entry.event;
    lines.push(`  Event ${entry.revision} of ${entry.stream}: ${type} at ${at}, request ${requestId}`);
  }
  if (call) lines.push(`  Call: ${call.route} on ${call.project}, sent at ${call.sentAt}`);
  return lines.join('\n');
}
