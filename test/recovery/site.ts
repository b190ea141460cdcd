import { createLog } from '../../src/server/observability/log.js';
import type { StorageSettings } from '../../src/store/open-storage.js';
import { type Api, bodyOf } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage } from '../support/database.js';
import { ManualClock } from '../support/manual-clock.js';
import { startReplica } from '../support/replica.js';
import { until } from '../support/until.js';

/** The default lease, and so the shortest pause. */
export const PAUSE_SECONDS = 300;

/** Stores and replicas on one manual clock, which are closed after each test. */
export function useSite() {
  const cleanUp = useCleanUp();
  const clock = new ManualClock();
  const logged: string[] = [];
  beforeEach(() => void logged.splice(0));
  return {
    cleanUp,
    clock,
    warnings: (text: string) => logged.filter((line) => line.includes(text)),

    async newStorage(options: Parameters<typeof createTestStorage>[0] = { eventStoreServer: '' }) {
      const { settings, drop } = await createTestStorage(options);
      cleanUp(drop);
      return settings;
    },

    async start(storage: StorageSettings, variables: Record<string, string> = {}) {
      const log = createLog('warn', { write: (line) => logged.push(line) });
      const replica = await startReplica(storage, { clock, log }, variables);
      cleanUp(replica.stop);
      return replica;
    },
  };
}

/** The first answer to a publish that is not a 503. */
export function firstDecision(api: Api, project: string, body?: Record<string, unknown>) {
  return until(async () => {
    const answer = await api.publish(project, body);
    return answer.status !== 503 && answer;
  });
}

/** The causes of the recoveries in the audit log. */
export async function recoveries(api: Api): Promise<string[]> {
  const { items } = await until(async () =>
    bodyOf(await api.get('/v1/audit?type=RecoveryStarted&order=asc')),
  );
  return items.map(({ data }: any) => data.cause);
}
