import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';
import sql from 'sql-template-tag';
import { type DeploymentsQuery, type Page, REHEARSAL_PREFIX } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import type { DeploymentState } from '../../src/domain/index.js';
import { historyPage } from '../history-page.js';
import { EVERYWHERE, inScope, type ReadScope } from '../scope.js';
import type { Shape } from '../select.js';
import { allOf, matches } from '../sql.js';
import { view } from '../view.js';

/** The embedded database answers no heartbeat while it reads a page. */
const PAGE_SIZE = 200;

/** A trial keeps thousands of deployments in memory, so it leaves out their long texts. It only compares metadata. */
const withoutLongTexts: Shape<{ seq: number; body: string }, DeploymentState> = {
  table: view('deployments'),
  columns: 'seq',
  item({ body }) {
    const deployment = JSON.parse(body) as DeploymentState;
    const { metadata } = deployment;
    const digest = metadata && { digest: hash('sha256', stringify(metadata), 'base64') };
    const omitted = {
      error: null,
      progress: null,
      url: null,
      runUrl: null,
      stoppedBy: null,
      rollbackReason: null,
    };
    return Object.assign(deployment, omitted, { metadata: digest });
  },
};

/** A page of real deployments, newest first, in the projects that `patterns` cover. Null covers all. */
export function listForTrial(
  database: Queryable,
  patterns: readonly string[] | null,
  query: Pick<DeploymentsQuery, 'project' | 'since' | 'until' | 'cursor'>,
  scope: ReadScope,
): Promise<Page<DeploymentState>> {
  const where = allOf(
    inScope({}, { ...EVERYWHERE, projects: patterns }),
    sql`not (${matches('project', `${REHEARSAL_PREFIX}*`)})`,
  );
  return historyPage(
    database,
    withoutLongTexts,
    'requested_at',
    where,
    { ...query, limit: PAGE_SIZE },
    scope,
  );
}
