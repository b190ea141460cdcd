export type * from './commands.js';
export * from './decider.js';
export * from './queue.js';
export * from './required.js';
export * from './tickets.js';
