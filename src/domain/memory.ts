import type { DeploymentState } from './deployment.js';
import { activeIn, type EnvironmentForRules, type LiveSummary } from './environment.js';

/*
 * A project's state is in memory whole. So it leaves out what decisions do not need, and what remains is weighed, so
 * that no principal can grow it without bound. The figures are about what V8 takes, with text at two bytes a character.
 */

const BYTES_PER_ENVIRONMENT = 500;
const BYTES_PER_DEPLOYMENT = 1000;
const BYTES_PER_ENTRY = 120;

/** The answer to a command gets the metadata back from the request's event, which is at `requestRevision`. */
export function withoutMetadata(deployment: DeploymentState, requestRevision: number): DeploymentState {
  return { ...deployment, metadata: null, internal: { ...deployment.internal, metadataAt: requestRevision } };
}

export function summarizeLive({
  id,
  fence,
  slug,
  version,
  internal: { slugGeneration },
}: LiveSummary): LiveSummary {
  return { id, fence, slug, version, internal: { slugGeneration } };
}

const bytesOf = (text: string | null | undefined): number => 2 * (text?.length ?? 0);

function requesterBytes({ person, teams, verified }: DeploymentState): number {
  const teamBytes = BYTES_PER_ENTRY * (teams?.length ?? 0);
  return teamBytes + bytesOf(person) + bytesOf(verified?.repository) + bytesOf(verified?.ref);
}

function policyBytes({ policies = [], approval, internal }: DeploymentState): number {
  const { priorSuccesses, denied } = internal;
  const details =
    (approval ?? priorSuccesses ?? denied) && JSON.stringify([approval, priorSuccesses, denied]);
  return policies.reduce((sum, { name }) => sum + BYTES_PER_ENTRY + bytesOf(name), bytesOf(details));
}

function deploymentBytes(deployment: DeploymentState): number {
  const { version, actor, source, runUrl, counter, override, rollbackReason, reason, progress, holder } =
    deployment;
  const { numbers = [], waiterIds = [] } = deployment.internal.outdates ?? {};
  return [version, actor, source, runUrl, counter, override, rollbackReason, reason, progress, holder].reduce(
    (sum, text) => sum + bytesOf(text),
    BYTES_PER_DEPLOYMENT +
      BYTES_PER_ENTRY * (numbers.length + waiterIds.length) +
      requesterBytes(deployment) +
      policyBytes(deployment),
  );
}

export function environmentBytes(environment: EnvironmentForRules): number {
  const { name, holds, counters, versions } = environment;
  let bytes = BYTES_PER_ENVIRONMENT + bytesOf(name) + BYTES_PER_ENTRY * holds.length;
  for (const counter of counters) bytes += 2 * BYTES_PER_ENTRY + bytesOf(counter.name);
  for (const { version } of versions.succeeded) bytes += BYTES_PER_ENTRY + bytesOf(version);
  for (const deployment of activeIn(environment)) bytes += deploymentBytes(deployment);
  return bytes;
}
