import { randomUUID } from 'node:crypto';

export const ADMIN_TOKEN = 'admin-token-for-tests';

export interface Response {
  status: number;
  headers: Headers;
  body: any;
}

/** A project name that no other test uses. */
export function newProject(prefix = 'app') {
  return `${prefix}-${randomUUID().slice(0, 8)}`;
}

export const projectPath = (project: string) => `/v1/projects/${encodeURIComponent(project)}`;
export const environmentPath = (project: string, environment = 'production') =>
  `${projectPath(project)}/environments/${encodeURIComponent(environment)}`;
export const deploymentPath = ({ project, id }: { project: string; id: string }) =>
  `${projectPath(project)}/deployments/${id}`;

/** Plain HTTP, with no retries and nothing of the SDK. A `claim` is the body of a publish or start answer. */
export class Api {
  constructor(
    readonly url: string,
    readonly token: string | null = ADMIN_TOKEN,
  ) {}

  as(token: string | null) {
    return new Api(this.url, token);
  }

  /** A string or bytes are sent as they are, anything else as JSON. */
  async send(
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ): Promise<Response> {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        ...(this.token ? { authorization: `Bearer ${this.token}` } : {}),
        ...(body === undefined ? {} : { 'content-type': 'application/json' }),
        ...headers,
      },
      body:
        body === undefined || typeof body === 'string' || ArrayBuffer.isView(body)
          ? (body as string)
          : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = /[/+]json\b/.test(response.headers.get('content-type') ?? '');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  get(path: string) {
    return this.send('GET', path);
  }

  publish(project: string, { environment, key, ...body }: Record<string, any> = {}) {
    return this.send(
      'POST',
      `${environmentPath(project, environment)}/publish`,
      body,
      key ? { 'idempotency-key': key } : {},
    );
  }

  rollback(project: string, body: object = {}) {
    return this.send('POST', `${environmentPath(project)}/rollback`, body);
  }

  /** Publishes, and gives the claim; throws unless it was accepted. */
  async claim(project: string, body?: Record<string, any>) {
    return bodyOf(await this.publish(project, body));
  }

  /** Publishes and succeeds, and gives the claim. */
  async deploy(project: string, body?: Record<string, any>) {
    const claim = await this.claim(project, body);
    bodyOf(await this.complete(claim));
    return claim;
  }

  start(claim: any, holder = 'worker', key?: string) {
    return this.send(
      'POST',
      `${deploymentPath(claim.deployment)}/start`,
      { holder },
      key ? { 'idempotency-key': key } : {},
    );
  }

  heartbeat(claim: any, progress?: string) {
    return this.send('POST', `${deploymentPath(claim.deployment)}/heartbeat`, {
      claimToken: claim.claimToken,
      progress,
    });
  }

  complete(claim: any, outcome = 'succeeded', more: object = {}) {
    return this.send('POST', `${deploymentPath(claim.deployment)}/complete`, {
      claimToken: claim.claimToken,
      outcome,
      ...more,
    });
  }

  cancel(claim: any, reason = 'not wanted') {
    return this.send('POST', `${deploymentPath(claim.deployment)}/cancel`, { reason });
  }

  forceRelease(claim: any, reason = 'stuck') {
    return this.send('POST', `${deploymentPath(claim.deployment)}/force-release`, { reason });
  }

  /** The claim's deployment as it is now. */
  async deployment(claim: any) {
    return bodyOf(await this.get(deploymentPath(claim.deployment))).deployment;
  }

  async environment(project: string, environment?: string) {
    return bodyOf(await this.get(environmentPath(project, environment)));
  }

  /** A project's audit items, oldest first. */
  async audit(project: string, filters: Record<string, string> = {}): Promise<any[]> {
    return bodyOf(
      await this.get(
        `/v1/audit?${new URLSearchParams({ project, order: 'asc', limit: '1000', ...filters })}`,
      ),
    ).items;
  }

  /** This API as seen with a new token. */
  async withToken(role: string, more: object = {}) {
    return this.as(
      bodyOf(await this.send('POST', '/v1/tokens', { name: newProject(role), role, ...more })).token,
    );
  }
}

export function bodyOf({ status, body }: Response) {
  if (status >= 300) throw new Error(`Unexpected ${status}: ${JSON.stringify(body)}`);
  return body;
}
