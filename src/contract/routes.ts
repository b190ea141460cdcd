import { z } from 'zod';
import { BatchAnswer, BatchBody } from './batch.js';
import { Erasure } from './erasure.js';
import { LIMITS } from './limits.js';
import { ApprovalsPage, ApprovalsQuery, ReviewBody } from './approvals.js';
import { AttentionPage, AttentionQuery } from './attention.js';
import {
  CompleteBody,
  HeartbeatBody,
  PublishBody,
  ReasonBody,
  RollbackBody,
  SlugAnswer,
  StartBody,
  WorkerAnswer,
  WorkerBody,
} from './commands.js';
import {
  ClaimAnswer,
  Deployment,
  DeploymentAnswer,
  HeartbeatAnswer,
  InterventionAnswer,
} from './deployment.js';
import { digestRoutes } from './digests.js';
import { AuditItem } from './events.js';
import { EnvironmentName, Id, Name, Slug } from './fields.js';
import { FreezeAnswer, FreezeBody, FreezeList, FreezeName } from './freezes.js';
import {
  ExplainQuery,
  ExplanationList,
  ExportQuery,
  IncidentLine,
  Verification,
  VerificationProgress,
} from './history.js';
import { LockList } from './locks.js';
import { LogAnswer, LogBody, LogPage, LogQuery, LogSize } from './logs.js';
import {
  ApplyPoliciesAnswer,
  ApplyPoliciesBody,
  EnvironmentPolicies,
  PolicyAnswer,
  PolicyBody,
  PolicyList,
} from './policies.js';
import { PolicyTrial, PolicyTrialBody } from './policy-trial.js';
import {
  AuditQuery,
  DeploymentQuery,
  DeploymentsQuery,
  Environment,
  EnvironmentQuery,
  EnvironmentsQuery,
  EventsQuery,
  pageOf,
} from './queries.js';
import { EndPauseBody, RecoveryAnswer } from './recovery.js';
import { sessionRoutes } from './sign-in.js';
import { ReservedSlug, SlugsQuery } from './slugs.js';
import { statsRoutes } from './stats.js';
import {
  ClaimKey,
  CreatedToken,
  Principal,
  type Role,
  RotateTokenBody,
  SignInCode,
  TokenBody,
  TokenInfo,
  TokenList,
} from './tokens.js';

/** One call of the API. The server's routing, access check, validation and OpenAPI all come from these. */
export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly path: string;
  readonly summary: string;
  /** The least role that may call it. */
  readonly role: Role;
  readonly params?: z.ZodObject;
  readonly query?: z.ZodObject;
  readonly body?: z.ZodType;
  /** Default, `LIMITS.bodyBytes`. */
  readonly bodyBytes?: number;
  readonly answer: z.ZodType;
  /** The statuses of success. Default 200. */
  readonly statuses?: readonly number[];
  /** The media type of the answer, where it is a stream of `answer` items rather than JSON. */
  readonly streams?: string;
  /** Whether it takes an `Idempotency-Key`. */
  readonly keyed?: boolean;
  /** Whether it is a deployment command, which can be an entry of a batch. */
  readonly batchable?: boolean;
  /** Whether a token that has expired may still call it, for a deployment that it began. */
  readonly outlastsExpiry?: boolean;
}

const project = { path: '/v1/projects/:project', params: z.object({ project: Name }) };
const environment = {
  path: `${project.path}/environments/:environment`,
  params: project.params.extend({ environment: EnvironmentName }),
};
const deployment = { path: `${project.path}/deployments/:id`, params: project.params.extend({ id: Id }) };
const log = { ...deployment, path: `${deployment.path}/log` };
const slug = { path: `${project.path}/slugs/:slug`, params: project.params.extend({ slug: Slug }) };
const named = z.object({ name: Name });
const freeze = z.object({ name: FreezeName });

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

export const routes = {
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
  getDeployment: {
    method: 'GET',
    ...deployment,
    summary: 'Read a deployment, or wait for it to change',
    role: 'viewer',
    query: DeploymentQuery,
    answer: DeploymentAnswer,
  },
  writeLog: {
    method: 'POST',
    ...log,
    summary: 'Add output to a deployment’s log; a repeat adds nothing',
    role: 'deployer',
    body: LogBody,
    bodyBytes: LIMITS.logBodyBytes,
    answer: LogAnswer,
    outlastsExpiry: true,
  },
  readLog: {
    method: 'GET',
    ...log,
    summary: 'Read a deployment’s log, or wait for more of it',
    role: 'deployer',
    query: LogQuery,
    answer: LogPage,
  },
  getLogSize: {
    method: 'GET',
    ...log,
    path: `${log.path}/size`,
    summary: 'Learn whether a deployment has a log, and how long it is',
    role: 'viewer',
    answer: LogSize,
  },
  getEnvironment: {
    method: 'GET',
    ...environment,
    summary: 'Read an environment, now or at a past time',
    role: 'viewer',
    query: EnvironmentQuery,
    answer: Environment,
  },
  listEnvironments: {
    method: 'GET',
    path: '/v1/environments',
    summary: 'List environments by name',
    role: 'viewer',
    query: EnvironmentsQuery,
    answer: pageOf(Environment),
  },
  listAttention: {
    method: 'GET',
    path: '/v1/attention',
    summary: 'List environments that are on hold or uncertain, or whose last deploy or task went wrong',
    role: 'viewer',
    query: AttentionQuery,
    answer: AttentionPage,
  },
  listDeployments: {
    method: 'GET',
    path: '/v1/deployments',
    summary: 'List deployments',
    role: 'viewer',
    query: DeploymentsQuery,
    answer: pageOf(Deployment),
  },
  listAudit: {
    method: 'GET',
    path: '/v1/audit',
    summary: 'List events: every request, claim and rejection',
    role: 'viewer',
    query: AuditQuery,
    answer: pageOf(AuditItem),
  },
  events: {
    method: 'GET',
    path: '/v1/events',
    summary: 'Follow events as they happen',
    role: 'viewer',
    query: EventsQuery,
    answer: AuditItem,
    streams: 'text/event-stream',
  },
  exportIncident: {
    method: 'GET',
    path: `${project.path}/export`,
    summary: 'Export part of a history as an incident file, with no secrets',
    role: 'viewer',
    params: project.params,
    query: ExportQuery,
    answer: IncidentLine,
    streams: 'application/x-ndjson',
  },
  explain: {
    method: 'GET',
    path: '/v1/explanations',
    summary: 'Explain the answer to a request, found by its id or by project and time',
    role: 'viewer',
    query: ExplainQuery,
    answer: ExplanationList,
  },
  verify: {
    method: 'POST',
    path: '/v1/verify',
    summary: 'Check the guarantees over the whole log: lines of progress, then the result',
    role: 'admin',
    answer: z.union([VerificationProgress, Verification]),
    streams: 'application/x-ndjson',
  },
  ...digestRoutes,
  eraseProject: {
    method: 'DELETE',
    ...project,
    summary: 'Erase a project that has no active deployment',
    role: 'admin',
    body: ReasonBody,
    answer: Erasure,
  },
  ...statsRoutes,
  listSlugs: {
    method: 'GET',
    path: `${project.path}/slugs`,
    summary: "List a project's slugs by name",
    role: 'viewer',
    params: project.params,
    query: SlugsQuery,
    answer: pageOf(ReservedSlug),
  },
  reserveSlug: {
    method: 'PUT',
    ...slug,
    summary: 'Reserve a slug for a project',
    role: 'admin',
    answer: SlugAnswer,
  },
  releaseSlug: {
    method: 'DELETE',
    ...slug,
    summary: 'Release a slug that is not in use',
    role: 'admin',
    answer: SlugAnswer,
  },
  listLocks: {
    method: 'GET',
    path: '/v1/locks',
    summary: 'List named locks, with their holders and waiters',
    role: 'viewer',
    answer: LockList,
  },
  listFreezes: {
    method: 'GET',
    path: '/v1/freezes',
    summary: 'List present and future freezes',
    role: 'viewer',
    answer: FreezeList,
  },
  setFreeze: {
    method: 'PUT',
    path: '/v1/freezes/:name',
    summary: 'Set or replace a freeze; a deployer’s is stored as PRINCIPAL/NAME',
    role: 'deployer',
    params: freeze,
    body: FreezeBody,
    answer: FreezeAnswer,
  },
  liftFreeze: {
    method: 'DELETE',
    path: '/v1/freezes/:name',
    summary: 'Lift a freeze; a deployer can lift only its own',
    role: 'deployer',
    params: freeze,
    answer: FreezeAnswer,
  },
  listApprovals: {
    method: 'GET',
    path: '/v1/approvals',
    summary: 'List the deployments that wait for approval',
    role: 'viewer',
    query: ApprovalsQuery,
    answer: ApprovalsPage,
  },
  listPolicies: {
    method: 'GET',
    path: '/v1/policies',
    summary: "List the policies that reach into the caller's scope",
    role: 'viewer',
    answer: PolicyList,
  },
  getEnvironmentPolicies: {
    method: 'GET',
    path: `${environment.path}/policies`,
    summary: 'Read which policies apply to an environment',
    role: 'viewer',
    params: environment.params,
    answer: EnvironmentPolicies,
  },
  setPolicy: {
    method: 'PUT',
    path: '/v1/policies/:name',
    summary: 'Set or replace a policy',
    role: 'admin',
    params: named,
    body: PolicyBody,
    answer: PolicyAnswer,
  },
  removePolicy: {
    method: 'DELETE',
    path: '/v1/policies/:name',
    summary: 'Remove a policy',
    role: 'admin',
    params: named,
    answer: PolicyAnswer,
  },
  applyPolicies: {
    method: 'POST',
    path: '/v1/policies',
    summary: 'Set and remove several policies, all or none, or only give the difference',
    role: 'admin',
    body: ApplyPoliciesBody,
    bodyBytes: LIMITS.policyFileBytes,
    answer: ApplyPoliciesAnswer,
  },
  tryPolicies: {
    method: 'POST',
    path: '/v1/policy-trials',
    summary: 'Find what policies would have done to past requests; it changes nothing',
    role: 'viewer',
    body: PolicyTrialBody,
    bodyBytes: LIMITS.policyFileBytes,
    answer: PolicyTrial,
  },
  recover: {
    method: 'POST',
    path: '/v1/recovery',
    summary: 'Say that the store has lost history, and start a recovery',
    role: 'admin',
    body: ReasonBody,
    answer: RecoveryAnswer,
  },
  endRecoveryPause: {
    method: 'POST',
    path: '/v1/recovery/end-pause',
    summary: "End a recovery's pause early",
    role: 'admin',
    body: EndPauseBody,
    answer: RecoveryAnswer,
  },
  listTokens: {
    method: 'GET',
    path: '/v1/tokens',
    summary: 'List API tokens',
    role: 'admin',
    answer: TokenList,
  },
  createToken: {
    method: 'POST',
    path: '/v1/tokens',
    summary: 'Create an API token',
    role: 'admin',
    body: TokenBody,
    answer: CreatedToken,
    statuses: [201],
  },
  rotateToken: {
    method: 'POST',
    path: '/v1/tokens/:name/rotate',
    summary: 'Give an API token a new secret, while the earlier one still works for a time',
    role: 'admin',
    params: named,
    body: RotateTokenBody,
    answer: CreatedToken,
  },
  getClaimKey: {
    method: 'GET',
    path: '/v1/claim-key',
    summary: 'Read the key with which jobs that share no secret encrypt a claim for one another',
    role: 'deployer',
    answer: ClaimKey,
    outlastsExpiry: true,
  },
  revokeToken: {
    method: 'DELETE',
    path: '/v1/tokens/:name',
    summary: 'Revoke an API token',
    role: 'admin',
    params: named,
    answer: TokenInfo,
  },
  createSignInCode: {
    method: 'POST',
    path: '/v1/sign-in-codes',
    summary: 'Make the code of a link that signs in to the dashboard',
    role: 'admin',
    answer: SignInCode,
    statuses: [201],
  },
  ...sessionRoutes,
  whoami: {
    method: 'GET',
    path: '/v1/whoami',
    summary: 'Read the role and scope of the calling token',
    role: 'viewer',
    answer: Principal,
  },
} as const satisfies Record<string, Route>;

export type Routes = typeof routes;
