import { LIMITS } from '../limits.js';
import { LogAnswer, LogBody, LogPage, LogQuery, LogSize } from '../logs.js';
import { deployment, type Route } from './route.js';

const log = { ...deployment, path: `${deployment.path}/log` };

export const logRoutes = {
  writeLog: {
    method: 'POST',
    ...log,
    summary: 'Add output to a deployment’s log; a repeat adds nothing',
    role: 'deployer',
    body: LogBody,
    bodyBytes: LIMITS.logBodyBytes,
    answer: LogAnswer,
    outlastsExpiry: true,
  },
  readLog: {
    method: 'GET',
    ...log,
    summary: 'Read a deployment’s log, or wait for more of it',
    role: 'deployer',
    query: LogQuery,
    answer: LogPage,
  },
  getLogSize: {
    method: 'GET',
    ...log,
    path: `${log.path}/size`,
    summary: 'Learn whether a deployment has a log, and how long it is',
    role: 'viewer',
    answer: LogSize,
  },
} as const satisfies Record<string, Route>;
