import { z } from 'zod';
import { ReasonBody } from '../commands.js';
import { Digest, DigestQuery } from '../digests.js';
import { Erasure } from '../erasure.js';
import {
  ExplainQuery,
  ExplanationList,
  ExportQuery,
  IncidentLine,
  Verification,
  VerificationProgress,
} from '../history.js';
import { EndPauseBody, RecoveryAnswer } from '../recovery.js';
import { project, type Route } from './route.js';

export const historyRoutes = {
  exportIncident: {
    method: 'GET',
    path: `${project.path}/export`,
    summary: 'Export part of a history as an incident file, with no secrets',
    role: 'viewer',
    params: project.params,
    query: ExportQuery,
    answer: IncidentLine,
    streams: 'application/x-ndjson',
  },
  explain: {
    method: 'GET',
    path: '/v1/explanations',
    summary: 'Explain the answer to a request, found by its id or by project and time',
    role: 'viewer',
    query: ExplainQuery,
    answer: ExplanationList,
  },
  verify: {
    method: 'POST',
    path: '/v1/verify',
    summary: 'Check the guarantees over the whole log: lines of progress, then the result',
    role: 'admin',
    answer: z.union([VerificationProgress, Verification]),
    streams: 'application/x-ndjson',
  },
  digest: {
    method: 'GET',
    path: '/v1/digest',
    summary: 'Hash every stream of the log: lines of progress, then the digest',
    role: 'admin',
    query: DigestQuery,
    answer: z.union([VerificationProgress, Digest]),
    streams: 'application/x-ndjson',
  },
  eraseProject: {
    method: 'DELETE',
    ...project,
    summary: 'Erase a project that has no active deployment',
    role: 'admin',
    body: ReasonBody,
    answer: Erasure,
  },
  recover: {
    method: 'POST',
    path: '/v1/recovery',
    summary: 'Say that the store has lost history, and start a recovery',
    role: 'admin',
    body: ReasonBody,
    answer: RecoveryAnswer,
  },
  endRecoveryPause: {
    method: 'POST',
    path: '/v1/recovery/end-pause',
    summary: "End a recovery's pause early",
    role: 'admin',
    body: EndPauseBody,
    answer: RecoveryAnswer,
  },
} as const satisfies Record<string, Route>;
