import type { Deployment } from '../../client/index.js';

/** The request as the command sees it. Each is always set, so that none is inherited from an outer deployment. */
export function deploymentVariables(deployment: Deployment): Record<string, string> {
  const values = {
    PROJECT: deployment.project,
    ENVIRONMENT: deployment.environment,
    VERSION: deployment.version,
    PREVIOUS_VERSION: deployment.previousVersion,
    DEPLOYMENT_ID: deployment.id,
    FENCE: deployment.fence,
    KIND: deployment.kind,
    ACTOR: deployment.actor,
    SOURCE: deployment.source,
    RUN_URL: deployment.runUrl,
    SLUG: deployment.slug,
    SEQUENCE: deployment.sequence,
    COUNTER: deployment.counter,
    ROLLBACK_TO: deployment.rollbackTo,
    PROMOTED_FROM: deployment.promotedFrom?.environment,
    METADATA: deployment.metadata && JSON.stringify(deployment.metadata),
  };
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`SHIPLOCK_${name}`, String(value ?? '')]),
  );
}

/** Settings that only the server reads. They hold its admin token, signing secrets and database passwords. */
const SERVER_SECRET = /^SHIPLOCK_(ADMIN|DATABASE|EVENTSTORE|ORCHESTRATOR|WEBHOOK)_/;

/** The caller's own token stays, for the command's calls of `shiplock`, unless it is the server's admin token. */
export function withoutServerSecrets(variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isAdminToken = variables.SHIPLOCK_TOKEN?.trim() === variables.SHIPLOCK_ADMIN_TOKEN?.trim();
  return Object.fromEntries(
    Object.entries(variables).filter(
      ([name]) => !SERVER_SECRET.test(name) && !(name === 'SHIPLOCK_TOKEN' && isAdminToken),
    ),
  );
}

/** Without any of Shiplock's own settings, which hold its tokens, signing secrets and database passwords. */
export function withoutShiplockSettings(variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(variables).filter(([name]) => !/^SHIPLOCK_(?!URL$|TREE_)/.test(name)),
  );
}
