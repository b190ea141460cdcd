import { LIMITS } from '../contract/limits.js';

export const SIGN_IN_LINK_USE = `This link signs you in to the dashboard, once, within ${LIMITS.signInMinutes} minutes`;

/** The code is in the fragment, which a browser sends to no server or proxy. */
export function signInLink(serverUrl: string, code: string): string {
  return `${serverUrl.replace(/\/\/(0\.0\.0\.0|\[::\]):/, '//localhost:')}/#sign-in=${code}`;
}
