export { decodeText } from './decode.js';
export type { WhatIf } from './engine/behaviour.js';
export type { Difference } from './engine/exact-replay.js';
export { comparePolicies, type Comparison, replay, type Replay } from './engine/replay.js';
export { EXAMPLES } from './examples.js';
export type { Incident, IncidentRequest, Run } from './incident.js';
export { InputError } from './input-error.js';
export { checkSize, INPUT_LIMITS } from './input-limits.js';
export {
  type Field,
  FIELDS,
  type Meaning,
  MEANINGS,
  type Reading,
  type ReadOptions,
} from './logs/reading.js';
export { readIncident } from './read-incident.js';
export { explain } from './report/explain.js';
export { type EnvironmentSnapshot, stateAt, statusAt } from './report/snapshot.js';
export { type Step, stepsOf, type StepType } from './report/steps.js';
export type { Lane, LiveVersion, Scenario, Summary } from './report/summary.js';
