import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { LIMITS } from '../contract/limits.js';

export interface Origin {
  readonly version?: string;
  readonly actor?: string;
  readonly source?: string;
  readonly runUrl?: string;
}

export const UNCOMMITTED_SUFFIX = '-dirty';

/** `given`, with what it leaves out taken from GitHub Actions, GitLab CI or git. */
export async function completeOrigin(given: Origin): Promise<Origin> {
  const ci = fromCi(process.env);
  const [version, actor] = await Promise.all([
    given.version ??
      ci.version ??
      git('describe', '--always', '--abbrev=40', '--exclude=*', `--dirty=${UNCOMMITTED_SUFFIX}`),
    given.actor ?? ci.actor ?? git('config', 'user.name').then((name) => name ?? process.env.USER),
  ]);
  return { version, actor, source: given.source ?? ci.source, runUrl: given.runUrl ?? ci.runUrl };
}

function fromCi(env: NodeJS.ProcessEnv): Origin {
  if (env.GITHUB_ACTIONS) {
    const {
      GITHUB_SERVER_URL: server = 'https://github.com',
      GITHUB_REPOSITORY: repository,
      GITHUB_RUN_ID: run,
    } = env;
    return {
      source: 'github-actions',
      version: env.GITHUB_SHA,
      // On a re-run, GITHUB_ACTOR is still whoever started the first.
      actor: env.GITHUB_TRIGGERING_ACTOR ?? env.GITHUB_ACTOR,
      runUrl: repository && run && `${server}/${repository}/actions/runs/${run}`,
    };
  }
  if (env.GITLAB_CI) {
    return {
      source: 'gitlab-ci',
      version: env.CI_COMMIT_SHA,
      actor: env.GITLAB_USER_LOGIN,
      runUrl: env.CI_JOB_URL ?? env.CI_PIPELINE_URL,
    };
  }
  return { source: 'cli' };
}

/** The counter of a `sequence` that is the CI system's own run number. Any other number may be shared by workflows. */
export function counterOfCi(sequence: number | undefined, env: NodeJS.ProcessEnv): string | undefined {
  if (sequence === undefined) return undefined;
  if (env.GITHUB_WORKFLOW_REF && env.GITHUB_RUN_NUMBER === String(sequence)) {
    // The runs of one workflow file are numbered together, whatever their branch or tag.
    const counter = `github:${env.GITHUB_WORKFLOW_REF.replace(/@(refs\/.*|[0-9a-f]{40,})$/s, '')}`;
    return counter.length <= LIMITS.labelLength ? counter : `github:${hash('sha256', counter)}`;
  }
  if (env.CI_PROJECT_ID && env.CI_PIPELINE_IID === String(sequence)) return `gitlab:${env.CI_PROJECT_ID}`;
  return undefined;
}

/** Undefined where there is no git, no repository or no such value. */
async function git(...args: string[]): Promise<string | undefined> {
  const result = await promisify(execFile)('git', args, { timeout: 5000 }).catch(() => undefined);
  return result?.stdout.trim().slice(0, LIMITS.labelLength) || undefined;
}
