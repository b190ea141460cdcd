import { z } from 'zod';
import { Time } from './fields.js';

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
