import { z } from 'zod';
import { ReviewBody } from '../approvals.js';
import { BatchAnswer, BatchBody } from '../batch.js';
import {
  CompleteBody,
  HeartbeatBody,
  PublishBody,
  ReasonBody,
  RollbackBody,
  StartBody,
  WorkerAnswer,
  WorkerBody,
} from '../commands.js';
import { ClaimAnswer, DeploymentAnswer, HeartbeatAnswer, InterventionAnswer } from '../deployment.js';
import { LIMITS } from '../limits.js';
import { deployment, environment, type Route } from './route.js';

function action<Params extends z.ZodObject>(
  subject: { path: string; params: Params },
  verb: string,
): { method: 'POST'; path: string; params: Params; batchable: true } {
  return { method: 'POST', path: `${subject.path}/${verb}`, params: subject.params, batchable: true };
}

const claimRequest = {
  role: 'deployer',
  answer: ClaimAnswer,
  statuses: [201, 202, 200],
  keyed: true,
} as const;

export const commandRoutes = {
  publish: {
    ...action(environment, 'publish'),
    ...claimRequest,
    summary: 'Ask to deploy an environment',
    body: PublishBody,
  },
  rollback: {
    ...action(environment, 'rollback'),
    ...claimRequest,
    summary: 'Deploy an earlier success again, ahead of the queue',
    body: RollbackBody,
  },
  start: {
    ...action(deployment, 'start'),
    summary: 'Take a claimed deployment, as an orchestrator',
    role: 'deployer',
    body: StartBody,
    answer: ClaimAnswer,
    keyed: true,
  },
  heartbeat: {
    ...action(deployment, 'heartbeat'),
    summary: 'Renew a lease and report progress',
    role: 'deployer',
    body: HeartbeatBody,
    answer: HeartbeatAnswer,
    outlastsExpiry: true,
  },
  complete: {
    ...action(deployment, 'complete'),
    summary: 'Report the outcome and release the claim',
    role: 'deployer',
    body: CompleteBody,
    answer: DeploymentAnswer,
    outlastsExpiry: true,
  },
  cancel: {
    ...action(deployment, 'cancel'),
    summary: 'End a waiting deployment, or ask a running one to stop',
    role: 'deployer',
    body: ReasonBody,
    answer: InterventionAnswer,
  },
  forceRelease: {
    ...action(deployment, 'force-release'),
    summary: 'End a claim or a hold now',
    role: 'admin',
    body: ReasonBody,
    answer: InterventionAnswer,
  },
  approve: {
    ...action(deployment, 'approve'),
    summary: 'Approve a deployment, as a person',
    role: 'deployer',
    body: ReviewBody,
    answer: InterventionAnswer,
  },
  decline: {
    ...action(deployment, 'decline'),
    summary: 'Decline a deployment that needs approval, which cancels it',
    role: 'deployer',
    body: ReviewBody,
    answer: InterventionAnswer,
  },
  batch: {
    method: 'POST',
    path: '/v1/batch',
    summary: 'Send several deployment commands, each of which is answered as if it had come alone',
    // Each entry is checked for its own role and expiry.
    role: 'viewer',
    outlastsExpiry: true,
    body: BatchBody,
    bodyBytes: LIMITS.batchBytes,
    answer: BatchAnswer,
  },
  announceWorker: {
    method: 'POST',
    path: '/v1/workers',
    summary: 'Say that a worker is alive, so that claims wait for it while it is busy',
    role: 'deployer',
    body: WorkerBody,
    answer: WorkerAnswer,
  },
} as const satisfies Record<string, Route>;
