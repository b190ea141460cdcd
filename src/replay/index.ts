export { duration } from '../wording/index.js';
export type { WhatIf } from './behaviour.js';
export { EXAMPLES } from './examples.js';
export { describeExplanation, explain } from './explain.js';
export type { Attempt, Incident, Run } from './incident.js';
export { decodeText } from './input/decode.js';
export { InputError } from './input/input-error.js';
export { checkSize, INPUT_LIMITS } from './input/limits.js';
export { readIncident } from './input/read-incident.js';
export {
  type Field,
  FIELDS,
  type Meaning,
  MEANINGS,
  type Reading,
  type ReadOptions,
} from './input/reading.js';
export { type EnvironmentMoment, stateAt, statusAt } from './moment.js';
export type { Difference } from './reenact.js';
export { comparePolicies, type Comparison, replay, type Replay } from './replay.js';
export { type Step, stepsOf, type StepType } from './steps.js';
export type { Lane, LiveVersion, Side, Summary } from './summary.js';
