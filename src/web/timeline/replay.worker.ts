// A large incident takes seconds to replay, so it is done off the page's thread.
import './no-eval.js';
import { readIncident, type ReadOptions, replay, type Replay, type WhatIf } from '../../history/index.js';

import { markOpenSilence } from './open-silence.js';

export interface ReplayJob {
  readonly text: string;
  readonly options: ReadOptions;
  readonly whatIf: WhatIf;
}

export interface Replayed extends Replay {
  readonly notes: readonly string[];
}

onmessage = ({ data: { text, options, whatIf } }: MessageEvent<ReplayJob>) => {
  try {
    const incident = readIncident(text, options);
    const replayed = replay(incident, whatIf);
    markOpenSilence(replayed);
    postMessage({ ...replayed, notes: incident.notes } satisfies Replayed);
  } catch (error) {
    postMessage(new Error((error as Error).message));
  }
};
