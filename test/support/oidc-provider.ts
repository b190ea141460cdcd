import { generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Provider from 'oidc-provider';

export const AUDIENCE = 'https://shiplock.example.com';

/** A push to the main branch, as GitHub Actions describes it. */
export const githubClaims = (changes: object = {}) => ({
  sub: 'repo:acme/shop:ref:refs/heads/main',
  repository: 'acme/shop',
  repository_id: '1001',
  repository_owner: 'acme',
  repository_owner_id: '4242',
  ref: 'refs/heads/main',
  event_name: 'push',
  actor: 'Alice-GH',
  sha: '3f786850e387550fdab836ed7e6dc881de23001b',
  workflow_ref: 'acme/shop/.github/workflows/deploy.yml@refs/heads/main',
  job_workflow_ref: 'acme/shop/.github/workflows/deploy.yml@refs/heads/main',
  run_number: '17',
  run_attempt: '1',
  ...changes,
});

/** The same for GitLab, whose booleans are strings. */
export const gitlabClaims = (changes: object = {}) => ({
  sub: 'project_path:acme/api:ref_type:branch:ref:main',
  namespace_id: '72',
  namespace_path: 'acme',
  project_id: '20',
  project_path: 'acme/api',
  ref: 'main',
  ref_path: 'refs/heads/main',
  ref_type: 'branch',
  ref_protected: 'true',
  pipeline_source: 'push',
  user_login: 'bob',
  sha: '89e6c98d92887913cadf06b2adb97f26cde4849b',
  ...changes,
});

/** A real OpenID provider on loopback. It issues JWTs with any claims, rotates its key, and fails when told to. */
export class TestProvider {
  issuer = '';
  state: 'up' | 'down' | 'silent' = 'up';
  /** The time that its JWTs carry. */
  now = () => Date.now();
  /** The path of every request, including those that it did not answer. */
  readonly requests: string[] = [];
  /** The signing key comes first. */
  keys: { kid: string; privateKey: KeyObject }[] = [];
  provider!: Provider;
  private handle!: ReturnType<Provider['callback']>;
  private readonly server = createServer((request, response) => this.answer(request, response));

  /** `configuration` adds to that of `oidc-provider`. Call `reload` after changing it. */
  constructor(public configuration: Record<string, any> = {}) {}

  async start() {
    await new Promise<void>((resolve) => this.server.listen(0, '127.0.0.1', resolve));
    this.issuer = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    this.rotateKey();
    return this;
  }

  async stop() {
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }

  /** Signs with a new key from here on. */
  rotateKey({ keepOld = true } = {}) {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    this.keys = [{ kid: randomUUID(), privateKey }, ...(keepOld ? this.keys : [])];
    this.reload();
  }

  /** A job's JWT, valid for five minutes unless `claims` say otherwise. It works in any `state`. */
  async jwt(claims: object): Promise<string> {
    const iat = Math.floor(this.now() / 1000);
    const payload = { aud: AUDIENCE, iat, nbf: iat, exp: iat + 300, ...claims };
    const response = await fetch(`${this.issuer}/token`, {
      method: 'POST',
      headers: {
        authorization: `Basic ${btoa('runner:secret')}`,
        'x-claims': encodeURI(JSON.stringify(payload)),
      },
      body: new URLSearchParams({ grant_type: 'client_credentials', resource: AUDIENCE }),
    });
    const body: any = await response.json();
    if (!response.ok) throw new Error(JSON.stringify(body));
    return body.access_token;
  }

  reload() {
    const { clients = [], features, ...more } = this.configuration;
    const runner = { client_id: 'runner', client_secret: 'secret', grant_types: ['client_credentials'] };
    const jwks = this.keys.map(({ kid, privateKey }) => ({ ...privateKey.export({ format: 'jwk' }), kid }));
    // It warns that it keeps its state in memory.
    const { warn } = console;
    console.warn = () => {};
    this.provider = new Provider(this.issuer, {
      clients: [{ ...runner, redirect_uris: [], response_types: [] }, ...clients],
      jwks: { keys: jwks },
      enabledJWA: { idTokenSigningAlgValues: ['RS256'] },
      cookies: { keys: ['for-tests'] },
      ttl: { ClientCredentials: 300 },
      features: {
        devInteractions: { enabled: false },
        clientCredentials: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: () => ({
            scope: '',
            accessTokenFormat: 'jwt',
            jwt: { sign: { alg: 'RS256', kid: this.keys[0]!.kid } },
          }),
        },
        ...features,
      },
      formats: {
        customizers: {
          jwt: (context, _token, jwt) => {
            Object.assign(jwt.payload, JSON.parse(decodeURI(context.get('x-claims'))));
            jwt.header = { typ: 'JWT' };
          },
        },
      },
      ...more,
    });
    console.warn = warn;
    this.handle = this.provider.callback();
  }

  private answer(request: IncomingMessage, response: ServerResponse) {
    if (request.headers['x-claims']) return void this.handle(request, response);
    this.requests.push(request.url!);
    if (this.state === 'down') response.writeHead(503).end();
    else if (this.state === 'up') void this.handle(request, response);
  }
}

/**
 * A provider for the enclosing file or `describe`. Call it before `useReplicas`, and give that its `variables`, which
 * name a configuration file with the text of `config`.
 */
export function useProvider(config: (issuer: string) => string, configuration?: Record<string, any>) {
  const provider = new TestProvider(configuration);
  const variables: Record<string, string> = {};
  let folder: string;

  beforeAll(async () => {
    await provider.start();
    folder = mkdtempSync(join(tmpdir(), 'shiplock-config-'));
    variables.SHIPLOCK_CONFIG = join(folder, 'shiplock.yml');
    writeFileSync(variables.SHIPLOCK_CONFIG, config(provider.issuer));
  });

  afterAll(async () => {
    await provider.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  return { provider, variables };
}
