// A large incident takes seconds to replay, so it is done off the page's thread.
import {
  comparePolicies,
  type Comparison,
  InputError,
  readIncident,
  type Reading,
  type ReadOptions,
  replay,
  type Replay,
  type WhatIf,
} from '../../replay/index.js';
import './no-eval.js';
import { markOpenSilence } from './open-silence.js';

export interface ReplayJob {
  readonly task: 'replay' | 'compare';
  readonly text: string;
  readonly options: ReadOptions;
  readonly whatIf: WhatIf;
}

/** Input that is refused is a result too, since the column picker needs its reading. */
export interface JobResult {
  readonly reading?: Reading;
  readonly notes?: readonly string[];
  readonly problem?: string;
  readonly replay?: Replay;
  readonly comparison?: Comparison;
}

function run({ task, text, options, whatIf }: ReplayJob): JobResult {
  const incident = readIncident(text, options);
  if (task === 'compare') return { comparison: comparePolicies(incident, whatIf) };
  const replayed = replay(incident, whatIf);
  markOpenSilence(replayed);
  return { replay: replayed, reading: incident.reading, notes: incident.notes };
}

onmessage = ({ data }: MessageEvent<ReplayJob>) => {
  try {
    postMessage(run(data));
  } catch (error) {
    if (!(error instanceof InputError)) return postMessage(new Error((error as Error).message));
    const { problem, advice, reading } = error;
    const remedy = advice ? ' You can settle this under "How the file is read".' : '';
    postMessage({ problem: problem + remedy, reading } satisfies JobResult);
  }
};
