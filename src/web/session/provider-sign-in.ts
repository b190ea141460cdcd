import { messageOf } from '../../client/errors.js';
import { hasCode, Shiplock } from '../../client/index.js';
import { newSessionToken } from '../../contract/session-token.js';
import { Store } from '../live/store.js';
import { signIn, signInNotice } from './token.js';

const KEY = 'shiplock.sign-in';
const CALLBACK = /^\/sign-in\/[^/]+\/callback$/;

/** A sign-in that is under way. Only this tab knows of it, so any replica can finish it and no other browser can. */
interface Attempt {
  readonly provider: string;
  readonly secret: string;
  readonly returnTo: string;
}

/** Whether the last account had no access. The provider would otherwise use it again without asking. */
export const wasRefused = new Store(false);

function send<Answer>(step: string, secret: string, body: object): Promise<Answer> {
  const server = new Shiplock({ url: location.origin, token: secret, retryMs: 0, timeoutMs: 30_000 });
  return server.request('POST', `/auth/${step}`, { body });
}

export async function goToProvider(provider: string): Promise<void> {
  const attempt: Attempt = {
    provider,
    secret: newSessionToken(),
    returnTo: location.pathname + location.search,
  };
  const { url } = await send<{ url: string }>('start', attempt.secret, {
    provider,
    askAgain: wasRefused.get(),
  });
  sessionStorage.setItem(KEY, JSON.stringify(attempt));
  location.assign(url);
}

/** If the provider has sent the person back, trades its code for a session and shows the page that they asked for. */
export async function returnFromProvider(): Promise<void> {
  if (!CALLBACK.test(location.pathname)) return;
  const callback = location.pathname + location.search;
  const attempt = JSON.parse(sessionStorage.getItem(KEY) ?? 'null') as Attempt | null;
  sessionStorage.removeItem(KEY);
  // With the origin in front, even a path such as //example.com stays on this site.
  history.replaceState(null, '', location.origin + (attempt?.returnTo ?? '/'));
  if (!attempt) return signInNotice.set('That sign-in did not begin in this tab, or is over. Sign in again.');
  try {
    const { provider, secret } = attempt;
    signIn((await send<{ token: string }>('finish', secret, { provider, callback })).token);
  } catch (error) {
    wasRefused.set(hasCode(error, 'forbidden'));
    signInNotice.set(messageOf(error));
  }
}
