import { isDeepStrictEqual } from 'node:util';
import type { Deployment, PendingApproval } from '../client/index.js';
import { missingApprovals, reviewer, who } from '../wording/index.js';
import { ago, place, shortTime, what } from './describe.js';
import { print, printTable } from './output.js';

/** All that a person needs in order to approve or decline: what would change, who asked, and how it went elsewhere. */
export function printPending({ deployment, live, liveUncertain, after, whyNot }: PendingApproval): void {
  const { id, approval, metadata, promotedFrom, rollbackReason, runUrl, requestedAt } = deployment;
  const hasNewMetadata = !isDeepStrictEqual(metadata, live?.metadata ?? null);
  const facts = [
    ['live', `${live ? what(live) : 'nothing'}${liveUncertain ? ' (uncertain)' : ''}`],
    ['asked', `${ago(requestedAt)} by ${requester(deployment)}`],
    ['reason', rollbackReason],
    ['promoted', promotedFrom && `from ${promotedFrom.environment}`],
    ['metadata', metadata && JSON.stringify(metadata)],
    ['live metadata', hasNewMetadata && live?.metadata && JSON.stringify(live.metadata)],
    ...after.map((prior) => [`in ${prior.environment}`, statusIn(prior)]),
    ['logs', runUrl],
    ...(approval?.approvedBy ?? []).map((review) => ['approved by', reviewer(review)]),
    ['needs', approval && `${missingApprovals(approval)}, until ${shortTime(approval.expiresAt)}`],
    ['not by you', whyNot],
    ['id', id],
  ];
  print(`${place(deployment)}: ${what(deployment)} waits for approval`, 'bold');
  printTable(
    null,
    facts.flatMap(([label, fact]) => (fact ? [[`  ${label}`, fact]] : [])),
  );
}

function requester(deployment: Deployment): string {
  const { person, verified } = deployment;
  const known = [person && `person ${person}`, verified?.repository, verified?.ref].filter(Boolean);
  return [who(deployment), ...known].join(', ');
}

function statusIn({ success, isLeftBehind, live, liveUncertain }: PendingApproval['after'][number]): string {
  const result = success?.endedAt ? `it succeeded ${ago(success.endedAt)}` : 'no success of it is known';
  const present =
    live && live.version === success?.version
      ? 'it is live there'
      : `${live ? what(live) : 'nothing'} is live there`;
  return `${result}${isLeftBehind ? ' and was rolled back' : ''}; ${present}${liveUncertain ? ' (uncertain)' : ''}`;
}
