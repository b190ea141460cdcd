import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readIncident, replay, type WhatIf } from '../../src/replay/index.js';
import { ADMIN_TOKEN, bodyOf, projectPath } from '../support/api.js';
import { runShiplock } from '../support/process.js';
import { useReplicas } from '../support/replica.js';

/** A server for one test file, with the ways to read its history, and a folder for files. */
export function useHistoryServer() {
  const server = useReplicas({ variables: { SHIPLOCK_PUBLISH_RATE: '0' } });
  const folder = mkdtempSync(join(tmpdir(), 'shiplock-history-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const exported = async (
    project: string,
    query: Record<string, string> = {},
    api = server.api,
  ): Promise<string> => bodyOf(await api.get(`${projectPath(project)}/export?${new URLSearchParams(query)}`));
  return {
    server,
    clock: server.clock,
    folder,
    exported,
    shiplock: (...args: string[]) =>
      runShiplock(args, { SHIPLOCK_URL: server.api.url, SHIPLOCK_TOKEN: ADMIN_TOKEN }),
    replayed: async (project: string, whatIf?: WhatIf, query?: Record<string, string>) =>
      replay(readIncident(await exported(project, query)), whatIf),
    explained: (query: Record<string, string>, api = server.api) =>
      api.get(`/v1/explanations?${new URLSearchParams(query)}`),
    freeze: async (name: string, body: object) =>
      bodyOf(await server.api.send('PUT', `/v1/freezes/${name}`, { reason: 'release', ...body })),
    lift: async (name: string) => bodyOf(await server.api.send('DELETE', `/v1/freezes/${name}`)),
  };
}
