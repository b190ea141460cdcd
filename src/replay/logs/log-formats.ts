import type { Field } from './reading.js';

/** The output of a tool whose columns mean something that their names alone do not say. */
export interface LogFormat {
  readonly name: string;
  /** A log is in this format if it has every column of one of these lists. */
  readonly signs: readonly string[];
  /** Names to try, in this order, after the field's own name and before the usual ones. */
  readonly columns: Partial<Record<Field, string>>;
  /** The tool lists one project at a time. This stands for its name, if no column gives it. */
  readonly project: string;
  readonly newestFirst?: boolean;
}

/* Runs and jobs name no environment. Each workflow or job stands for one, so that a test never blocks a deploy. */
export const LOG_FORMATS: readonly LogFormat[] = [
  {
    name: 'GitHub jobs',
    signs: ['run_id conclusion completed_at'],
    columns: { project: 'html_url', environment: 'name' },
    project: 'repository',
  },
  {
    name: 'GitHub workflow runs',
    signs: [
      'conclusion created_at',
      'conclusion started_at updated_at',
      'workflow_name',
      'database_id head_sha',
    ],
    columns: {
      project: 'repository.full_name repository html_url url',
      environment: 'workflow_name path name',
      // Only here is the last update an end: GitHub updates a deployment again when the next one replaces it.
      endedAt: 'completed_at finished_at updated_at',
      actor: 'triggering_actor.login',
    },
    project: 'repository',
    newestFirst: true,
  },
  {
    name: 'GitHub deployments',
    signs: ['statuses_url sha'],
    columns: { project: 'repository_url' },
    project: 'repository',
    newestFirst: true,
  },
  {
    name: 'GitLab deployments',
    signs: ['iid environment.name'],
    columns: {
      at: 'deployable.started_at deployable.created_at',
      endedAt: 'deployable.finished_at',
      outcome: 'deployable.status',
      error: 'deployable.failure_reason',
    },
    project: 'project',
  },
  {
    name: 'GitLab jobs',
    signs: ['stage pipeline.id'],
    columns: {
      project: 'project.path_with_namespace pipeline.project_id',
      environment: 'environment.name name',
    },
    project: 'project',
    newestFirst: true,
  },
  {
    name: 'Helm history',
    signs: ['revision updated chart'],
    columns: { project: 'name', version: 'revision', error: 'description' },
    project: 'release',
  },
  {
    name: 'Render deploys',
    signs: ['deploy.status deploy.created_at'],
    columns: {
      at: 'deploy.created_at',
      endedAt: 'deploy.finished_at',
      outcome: 'deploy.status',
      version: 'deploy.commit.id',
    },
    project: 'service',
    newestFirst: true,
  },
  {
    name: 'Netlify deploys',
    signs: ['site_id deploy_url'],
    // Its "context" would put every preview in one environment.
    columns: { project: 'name', environment: 'branch', duration: 'deploy_time', version: 'commit_ref' },
    project: 'site',
    newestFirst: true,
  },
];

/** Lists whose rows have a time and a status but are not deploys, so that they would replay as nonsense. */
export const NOT_DEPLOYS = [
  {
    sign: 'type revision principal request_id',
    problem:
      "This is Shiplock's audit log, where a row is an event and not a deploy. " +
      'Replay the file from "shiplock export", or open the project in the timeline.',
  },
  {
    sign: 'state deployment_url repository_url',
    problem:
      'These are the statuses of a GitHub deployment. Replay the list of deployments or of workflow runs.',
  },
];
