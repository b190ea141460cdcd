import { AttentionPage, AttentionQuery } from '../attention.js';
import { Deployment, DeploymentAnswer } from '../deployment.js';
import { AuditItem } from '../events.js';
import {
  AuditQuery,
  DeploymentQuery,
  DeploymentsQuery,
  Environment,
  EnvironmentQuery,
  EnvironmentsQuery,
  EventsQuery,
  pageOf,
} from '../queries.js';
import { Sample, SamplesQuery, Stats, StatsQuery } from '../stats.js';
import { deployment, environment, type Route } from './route.js';

export const readRoutes = {
  getDeployment: {
    method: 'GET',
    ...deployment,
    summary: 'Read a deployment, or wait for it to change',
    role: 'viewer',
    query: DeploymentQuery,
    answer: DeploymentAnswer,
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
  getStats: {
    method: 'GET',
    path: '/v1/stats',
    summary: 'Read how often deploys run, fail and wait, by week, project or environment',
    role: 'viewer',
    query: StatsQuery,
    answer: Stats,
  },
  listSamples: {
    method: 'GET',
    path: '/v1/stats/samples',
    summary: 'List the deployments or rejected requests behind a figure, newest first',
    role: 'viewer',
    query: SamplesQuery,
    answer: pageOf(Sample),
  },
} as const satisfies Record<string, Route>;
