import type { CreatedToken, Problem } from '../../client/index.js';
import { Store } from '../live/store.js';

const KEY = 'shiplock.token';
const LINK_KEY = 'shiplock.linkToken';

/** Kept in the browser for all its tabs. It is no cookie, so no other site can make a request carry it. */
export const apiToken = new Store(localStorage.getItem(KEY));
/** Why the user is asked to sign in, if there is more to say than that they have not. */
export const signInNotice = new Store<string | null>(null);

addEventListener('storage', () => apiToken.set(localStorage.getItem(KEY)));

export function signIn(token: string): void {
  localStorage.removeItem(LINK_KEY);
  localStorage.setItem(KEY, token);
  apiToken.set(token);
}

export function signOut(notice: string | null = null): void {
  localStorage.removeItem(KEY);
  localStorage.removeItem(LINK_KEY);
  signInNotice.set(notice);
  apiToken.set(null);
}

/** The name of the token in use, if a sign-in link made it for this browser alone. */
export function linkTokenName(): string | null {
  return localStorage.getItem(LINK_KEY);
}

/** Trades the code of a sign-in link for a token, and takes it out of the address. */
export async function redeemSignInLink(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('sign-in');
  if (code === null) return;
  history.replaceState(null, '', location.pathname + location.search);
  try {
    const response = await fetch('/dashboard/sign-in', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ code }),
    });
    const answer = (await response.json()) as CreatedToken | Problem;
    if (!('token' in answer)) return signInNotice.set(answer.detail);
    signIn(answer.token);
    localStorage.setItem(LINK_KEY, answer.name);
  } catch {
    signInNotice.set('Shiplock did not answer. Open the link again.');
  }
}
