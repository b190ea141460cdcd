import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { newSessionToken } from '../../src/contract/session-token.js';
import { Database } from '../../src/database/database.js';
import { Api, bodyOf } from '../support/api.js';
import { acceptSignIns, signInConfiguration, visitProvider } from '../support/oidc-sign-in.js';
import { TestProvider } from '../support/oidc-provider.js';
import { useReplicas } from '../support/replica.js';

export const GRANTS = [
  { when: { groups: 'platform' }, role: 'admin' },
  { when: { groups: 'release' }, role: 'deployer', projects: ['app-*'], teams: ['release'] },
];

const person = (name: string, groups: string[], email_verified = true) => ({
  email: `${name}@example.com`,
  email_verified,
  preferred_username: name,
  groups,
});
const ACCOUNTS = {
  admin: person('admin', ['platform', 'release']),
  deployer: person('deployer', ['release']),
  colleague: person('colleague', ['release']),
  outsider: person('outsider', ['sales']),
  impostor: person('admin', ['platform'], false),
};

/**
 * A provider, and replicas behind a balancer at their public address. The balancer sends the step that ends a sign-in
 * to the last replica, and all else to the first. Without PostgreSQL there is one replica.
 */
export function useSite() {
  const provider = new TestProvider();
  const variables: Record<string, string> = { SSO_SECRET: 'client-secret' };
  const count = process.env.SHIPLOCK_TEST_DATABASE_URL ? 2 : 1;
  const balancer = createServer((request, response) => {
    const { url } = cluster.via(/^\/auth\/(finish|login\/confirm|sign-out)/.test(request.url!) ? 1 : 0);
    const { method, headers } = request;
    const onward = forward(url + request.url, { method, headers, agent: false }, (answer) =>
      answer
        .on('error', () => response.destroy())
        .pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
    response.on('close', () => onward.destroy());
  });

  function configure(changes: object = {}) {
    const company = {
      ...{ name: 'company', issuer: provider.issuer, clientId: 'shiplock', clientSecretEnv: 'SSO_SECRET' },
      ...{ subjectClaim: 'email', actorClaim: 'preferred_username', grants: GRANTS, ...changes },
    };
    writeFileSync(variables.SHIPLOCK_CONFIG!, JSON.stringify({ publicUrl: site.url, identity: [company] }));
  }

  beforeAll(async () => {
    await new Promise<void>((resolve) => balancer.listen(0, '127.0.0.1', resolve));
    site.url = `http://127.0.0.1:${(balancer.address() as AddressInfo).port}`;
    site.folder = mkdtempSync(join(tmpdir(), 'shiplock-sign-in-'));
    provider.configuration = signInConfiguration(`${site.url}/sign-in/company/callback`, ACCOUNTS);
    acceptSignIns(await provider.start());
    variables.SHIPLOCK_CONFIG = join(site.folder, 'shiplock.yml');
    configure();
  });
  const cluster = useReplicas({ count, variables });
  afterAll(async () => {
    balancer.close().closeAllConnections();
    await provider.stop();
    rmSync(site.folder, { recursive: true, force: true });
  });

  const site = {
    url: '',
    folder: '',
    provider,
    cluster,
    as: (token: string | null) => new Api(site.url, token),
    sql: (text: string) => cluster.replicas[0]!.app.get(Database).query<any>(text),
    /** Restarts the first replica with these changes to the provider's configuration. */
    async reconfigure(changes?: object) {
      configure(changes);
      await cluster.restart(0);
    },
    /** Goes as far as the provider's answer, and gives the step that trades it for a session. */
    async authorize(account: keyof typeof ACCOUNTS) {
      const browser = site.as(newSessionToken());
      const { url } = bodyOf(await browser.send('POST', '/auth/start', { provider: 'company' }));
      const { pathname, search } = await visitProvider(url, account);
      const callback = pathname + search;
      const finish = (api = browser, path = callback) =>
        api.send('POST', '/auth/finish', { provider: 'company', callback: path });
      return { browser, url: new URL(url), callback, finish };
    },
    async signIn(account: keyof typeof ACCOUNTS) {
      return site.as(bodyOf(await (await site.authorize(account)).finish()).token);
    },
  };
  return site;
}
