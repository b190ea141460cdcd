import { z } from 'zod';
import { text } from '../fields.js';
import { LIMITS } from '../limits.js';
import { EndedSessions, SessionList } from '../sign-in.js';
import {
  ClaimKey,
  CreatedToken,
  Principal,
  RotateTokenBody,
  SignInCode,
  TokenBody,
  TokenInfo,
  TokenList,
} from '../tokens.js';
import { named, type Route } from './route.js';

export const accessRoutes = {
  listTokens: {
    method: 'GET',
    path: '/v1/tokens',
    summary: 'List API tokens',
    role: 'admin',
    answer: TokenList,
  },
  createToken: {
    method: 'POST',
    path: '/v1/tokens',
    summary: 'Create an API token',
    role: 'admin',
    body: TokenBody,
    answer: CreatedToken,
    statuses: [201],
  },
  rotateToken: {
    method: 'POST',
    path: '/v1/tokens/:name/rotate',
    summary: 'Give an API token a new secret, while the earlier one still works for a time',
    role: 'admin',
    params: named,
    body: RotateTokenBody,
    answer: CreatedToken,
  },
  getClaimKey: {
    method: 'GET',
    path: '/v1/claim-key',
    summary: 'Read the key with which jobs that share no secret encrypt a claim for one another',
    role: 'deployer',
    answer: ClaimKey,
    outlastsExpiry: true,
  },
  revokeToken: {
    method: 'DELETE',
    path: '/v1/tokens/:name',
    summary: 'Revoke an API token',
    role: 'admin',
    params: named,
    answer: TokenInfo,
  },
  createSignInCode: {
    method: 'POST',
    path: '/v1/sign-in-codes',
    summary: 'Make the code of a link that signs in to the dashboard',
    role: 'admin',
    answer: SignInCode,
    statuses: [201],
  },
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
  whoami: {
    method: 'GET',
    path: '/v1/whoami',
    summary: 'Read the role and scope of the calling token',
    role: 'viewer',
    answer: Principal,
  },
} as const satisfies Record<string, Route>;
