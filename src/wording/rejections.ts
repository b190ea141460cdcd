import type { Outdated, RejectionCode } from '../contract/index.js';
import { quoted } from './text.js';

const REJECTIONS: Record<RejectionCode, string> = {
  publish_in_progress: 'another publish was already in progress',
  slug_taken: 'its slug belongs to another project',
  outdated: 'a newer request came first',
  environment_frozen: 'the environment was frozen',
  queue_full: 'the queue was full',
  policy_denied: 'a policy did not allow it',
};

/** It gives a code that it does not know, such as a later release's, as it is. */
export function whyRejected(code: string): string {
  return Object.hasOwn(REJECTIONS, code) ? REJECTIONS[code as RejectionCode] : code;
}

/** Both numbers, the counter and the cause. `other` names the deployment that outdates the request. */
export function whyOutdated(
  { cause, sequence, newerSequence, counter }: Outdated,
  other: string,
  quote = quoted,
): string {
  const own = `sequence ${sequence}${counter === null ? '' : ` of counter ${quote(counter)}`}`;
  switch (cause) {
    case 'newer':
      return `${own} is below ${newerSequence}, which ${other} has`;
    case 'inherited':
      return `${own} is below ${newerSequence}, which ${other} had before counters existed`;
    case 'rerun':
      return `${own} has run before, and ${other} came after it`;
    case 'rollback':
      return `${own} would undo ${other}, a rollback that came after sequence ${newerSequence}`;
  }
}
