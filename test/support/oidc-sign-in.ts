import { text } from 'node:stream/consumers';
import type { TestProvider } from './oidc-provider.js';

const FORM = `<!doctype html><title>Provider</title>
<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>`;

/** Gives a `TestProvider` the client `shiplock`, and people. Like many providers, it has their claims only in UserInfo. */
export function signInConfiguration(redirectUri: string, accounts: Record<string, object>) {
  return {
    clients: [{ client_id: 'shiplock', client_secret: 'client-secret', redirect_uris: [redirectUri] }],
    claims: { email: ['email', 'email_verified'], profile: ['preferred_username'], groups: ['groups'] },
    pkce: { required: () => true },
    ttl: Object.fromEntries(
      ['AccessToken', 'ClientCredentials', 'Grant', 'IdToken', 'Interaction', 'Session'].map((kind) => [
        kind,
        600,
      ]),
    ),
    findAccount: (_context, sub: string) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    renderError: (context, error) => void (context.body = error),
  };
}

/** Adds the form on which a person signs in. With no account, they decline. Call it again after a `reload`. */
export function acceptSignIns({ provider }: TestProvider) {
  provider.use(async (context, next) => {
    if (!context.path.startsWith('/interaction/')) return next();
    if (context.method === 'GET') return void (context.body = FORM);
    const accountId = new URLSearchParams(await text(context.req)).get('account');
    const { params } = await provider.interactionDetails(context.req, context.res);
    const grant = new provider.Grant({ accountId: accountId!, clientId: 'shiplock' });
    grant.addOIDCScope(params.scope as string);
    const result = accountId
      ? { login: { accountId }, consent: { grantId: await grant.save() } }
      : { error: 'access_denied', error_description: 'The person declined' };
    context.status = 303;
    context.redirect(await provider.interactionResult(context.req, context.res, result));
  });
}

/** Does at the provider what a browser would, and gives the address to which it is sent back. */
export async function visitProvider(authorizationUrl: string, account: string): Promise<URL> {
  const cookies: string[] = [];
  let url = new URL(authorizationUrl);
  for (const { origin } = url; url.origin === origin;) {
    const form = url.pathname.startsWith('/interaction/') && { method: 'POST', body: `account=${account}` };
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { cookie: cookies.join('; ') },
      ...form,
    });
    const body = await response.text();
    if (response.status !== 303) throw new Error(`The provider answered ${response.status}: ${body}`);
    cookies.unshift(...response.headers.getSetCookie().map((cookie) => cookie.split(';')[0]!));
    url = new URL(response.headers.get('location')!, url);
  }
  return url;
}
