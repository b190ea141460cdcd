import { z } from 'zod';
import { text, Time } from './fields.js';
import { LIMITS } from './limits.js';

/** What the dashboard offers to someone who is not signed in. */
export interface SignInOptions {
  /** The providers with which people can sign in. */
  readonly providers: readonly string[];
  /** Where they send people back to. */
  readonly publicUrl: string | null;
}

/** What `shiplock login` shows, for a person to confirm in the dashboard. */
export interface LoginCode {
  readonly code: string;
  readonly url: string;
}

/** What a person allows by confirming a code. */
export interface LoginTerms {
  readonly hours: number;
}

export const SignedInPerson = z.object({
  name: z.string().describe('The principal.'),
  browsers: z.int().describe('Sessions in the dashboard.'),
  terminals: z.int().describe('Sessions from `shiplock login`.'),
  expiresAt: Time.describe('When the last of them expires.'),
});
export type SignedInPerson = z.infer<typeof SignedInPerson>;

export const SessionList = z.object({ items: z.array(SignedInPerson) });
export type SessionList = z.infer<typeof SessionList>;

export const EndedSessions = z.object({ ended: z.int() });
export type EndedSessions = z.infer<typeof EndedSessions>;

export const sessionRoutes = {
  listSessions: {
    method: 'GET',
    path: '/v1/sessions',
    summary: 'List the people who are signed in',
    role: 'admin',
    answer: SessionList,
  },
  endSessions: {
    method: 'DELETE',
    path: '/v1/sessions/:name',
    summary: 'Sign a person out everywhere',
    role: 'admin',
    params: z.object({ name: text(LIMITS.urlLength).min(1, 'must not be empty') }),
    answer: EndedSessions,
  },
} as const;
