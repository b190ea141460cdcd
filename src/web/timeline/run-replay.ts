import type { JobResult, ReplayJob } from './replay.worker.js';
import ReplayWorker from './replay.worker.ts?worker';

export function runReplay(job: ReplayJob, signal: AbortSignal): Promise<JobResult> {
  const worker = new ReplayWorker();
  return new Promise<JobResult>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<JobResult | Error>) =>
      data instanceof Error ? reject(data) : resolve(data);
    worker.onerror = () => reject(new Error('The replay could not be run. Reload the page.'));
    signal.addEventListener('abort', () => reject(signal.reason as Error));
    worker.postMessage(job);
  }).finally(() => worker.terminate());
}
