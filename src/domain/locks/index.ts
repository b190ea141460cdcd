export type * from './commands.js';
export * from './decider.js';
export * from './queue.js';
export * from './required.js';
export * from './steps.js';
export * from './survey.js';
export * from './tickets.js';
