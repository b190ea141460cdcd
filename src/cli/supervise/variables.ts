import type { Deployment } from '../../client/index.js';

/** The request as the command sees it. Each is always set, so that none is inherited from an outer deployment. */
export function deploymentVariables(deployment: Deployment): Record<string, string> {
  const values = {
    PROJECT: deployment.project,
    ENVIRONMENT: deployment.environment,
    VERSION: deployment.version,
    DEPLOYMENT_ID: deployment.id,
    FENCE: deployment.fence,
    KIND: deployment.kind,
    ACTOR: deployment.actor,
    SOURCE: deployment.source,
    RUN_URL: deployment.runUrl,
    SLUG: deployment.slug,
    SEQUENCE: deployment.sequence,
    ROLLBACK_TO: deployment.rollbackTo,
    METADATA: deployment.metadata && JSON.stringify(deployment.metadata),
  };
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`SHIPLOCK_${name}`, String(value ?? '')]),
  );
}

/** Without any of Shiplock's own settings, which hold its tokens, signing secrets and database passwords. */
export function withoutShiplockSettings(variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(variables).filter(([name]) => !/^SHIPLOCK_(?!URL$|TREE_)/.test(name)),
  );
}
