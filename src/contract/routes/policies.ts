import { ApprovalsPage, ApprovalsQuery } from '../approvals.js';
import { LIMITS } from '../limits.js';
import { LockList } from '../locks.js';
import {
  ApplyPoliciesAnswer,
  ApplyPoliciesBody,
  EnvironmentPolicies,
  PolicyAnswer,
  PolicyBody,
  PolicyList,
} from '../policies.js';
import { PolicyTrial, PolicyTrialBody } from '../policy-trial.js';
import { environment, named, type Route } from './route.js';

export const policyRoutes = {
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
  listLocks: {
    method: 'GET',
    path: '/v1/locks',
    summary: 'List named locks, with their holders and waiters',
    role: 'viewer',
    answer: LockList,
  },
} as const satisfies Record<string, Route>;
