import { json } from 'node:stream/consumers';
import { messageOf } from '../../client/errors.js';
import { defaultTransport } from '../../client/node-transport.js';
import { type Deployment, hasCode } from '../../client/index.js';
import { connect, type ConnectOptions } from '../connect.js';
import { CliError, EXIT } from '../exit.js';
import { TREE_VARIABLE_PREFIX } from './marks.js';

export interface JoinRequest {
  readonly project: string;
  readonly environment: string;
  /** Of the `run` that asks, which is then stopped before the claim ends. */
  readonly pid: number;
}

/** Given only while the command runs, and only for its own environment. */
export interface JoinAnswer {
  readonly serverUrl: string;
  readonly deployment: Deployment;
  /** Why the claim no longer holds. */
  readonly lost?: string;
}

export interface EnclosingClaim {
  readonly deployment: Deployment;
  readonly progressUrl: string;
}

const ANSWER_WITHIN_MS = 10_000;

/** The claim on this environment of a `run` or `worker` whose command this process is part of. */
export async function findEnclosingClaim(
  project: string,
  environment: string,
  options: ConnectOptions,
): Promise<EnclosingClaim | undefined> {
  for (const [name, progressUrl = ''] of Object.entries(process.env)) {
    if (!name.startsWith(TREE_VARIABLE_PREFIX) || !URL.canParse(progressUrl)) continue;
    const answer = await askToJoin(progressUrl, {
      ...(await namesAsStored(project, environment)),
      pid: process.pid,
    });
    if (!answer || !(await isOnSameServer(answer, options))) continue;
    const { deployment, lost } = answer;
    if (lost === undefined) return { deployment, progressUrl };
    throw new CliError(
      `The command was not run: it is inside deployment ${deployment.id}, which has lost its claim. ${lost}`,
      EXIT.claimLost,
    );
  }
  return undefined;
}

/** The schemas are slow to load, and most runs are not inside another. */
export async function namesAsStored(project: string, environment: string): Promise<Omit<JoinRequest, 'pid'>> {
  const { EnvironmentName, Name } = await import('../../contract/fields.js');
  return {
    project: Name.safeParse(project).data ?? project,
    environment: EnvironmentName.safeParse(environment).data ?? environment,
  };
}

async function askToJoin(progressUrl: string, request: JoinRequest): Promise<JoinAnswer | undefined> {
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  try {
    const url = new URL(`${progressUrl}/join`);
    const body = JSON.stringify(request);
    const answer = await defaultTransport({ method: 'POST', url, headers: {}, body, signal });
    const content = await json(answer.body);
    return answer.status === 200 ? (content as JoinAnswer) : undefined;
  } catch (error) {
    // A daemon keeps the variables of a deploy that ended long ago.
    if (!signal.aborted) return undefined;
    throw new CliError(`The shiplock around this one does not answer. ${messageOf(error)}`, EXIT.unreachable);
  }
}

/** One server can have several addresses, and two servers can have a project of the same name. */
async function isOnSameServer(
  { serverUrl, deployment }: JoinAnswer,
  options: ConnectOptions,
): Promise<boolean> {
  if (!options.url || options.url === serverUrl) return true;
  try {
    await connect(options).getDeployment(deployment);
    return true;
  } catch (error) {
    if (hasCode(error, 'not_found')) return false;
    throw error;
  }
}
