import { useEffect, useState } from 'react';
import { type DeploymentRef, LIMITS, type Shiplock, ShiplockError } from '../../client/index.js';
import { pause } from '../../client/timing.js';
import { useSession } from '../session/session.js';
import { LogRows } from './log-rows.js';

const PREVIEW_BYTES = 16 * 1024;
const WAIT_SECONDS = 10;
const RETRY_MS = 2000;

/** `log` grows in place, and each change gives a new state. */
export interface LogState {
  readonly log?: LogRows;
  /** Unknown until the first answer. */
  readonly exists?: boolean;
  /** Whether `log` is only the end, which is shown while the whole is on its way. */
  readonly isPreview?: boolean;
  readonly error?: Error;
}

export function useLog({ project, id }: DeploymentRef): LogState {
  const { api } = useSession();
  const [state, setState] = useState<LogState>({});
  useEffect(() => {
    const leaving = new AbortController();
    void follow(api, { project, id }, leaving.signal, setState);
    return () => leaving.abort();
  }, [api, project, id]);
  return state;
}

async function follow(
  api: Shiplock,
  ref: DeploymentRef,
  signal: AbortSignal,
  show: (state: LogState) => void,
): Promise<void> {
  let log = new LogRows();
  let offset = 0;
  let state: LogState = {};
  while (!signal.aborted) {
    try {
      // A browser has only six connections to a server, and hidden tabs must not take them all.
      const wait = document.hidden ? 0 : WAIT_SECONDS;
      const page = await api.readLog(ref, state.log ? { offset, wait } : { tail: PREVIEW_BYTES }, { signal });
      log.add(page.text, page.ended);
      if (!state.log && (page.size ?? 0) > PREVIEW_BYTES) {
        show((state = { log, exists: true, isPreview: true }));
        log = new LogRows();
        continue;
      }
      offset = page.next;
      const isLevel = offset >= (page.size ?? 0);
      if (isLevel || state.log === log) show((state = { log, exists: page.size !== null }));
      if (page.ended) return;
      // Reading it anew leaves out the middle, as the server has, and so bounds the tab's memory.
      if (log.characters > 2 * LIMITS.logBytes) [log, offset] = [new LogRows(), 0];
      else if (isLevel) await pause(document.hidden ? RETRY_MS : 100, signal);
    } catch (error) {
      if (signal.aborted) return;
      show({ ...state, error: error as Error });
      if (!(error instanceof ShiplockError && error.passing)) return;
      await pause(RETRY_MS, signal);
    }
  }
}
